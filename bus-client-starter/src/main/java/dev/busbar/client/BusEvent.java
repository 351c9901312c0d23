package dev.busbar.client;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Makes a record, or any class that Jackson can read and write, an event for the {@link Bus}. */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface BusEvent {

    /** The event's name on the bus. Applications need agree only on this and on the fields, not on the class. */
    String value();
}
