package dev.busbar.server.settings;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;

/** Matches when Busbar serves git from its own snapshots, and no stock back end has been chosen instead. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ConditionalOnBooleanProperty(ConditionalOnSnapshots.SETTING)
public @interface ConditionalOnSnapshots {

    /** Derived from the active profiles. */
    String SETTING = "busbar.internal.snapshots";
}
