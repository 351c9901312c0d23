package dev.busbar.example;

import org.springframework.cloud.bus.event.Destination;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;

/** A custom bus event. */
public class PingEvent extends RemoteApplicationEvent {

    private int key;

    @SuppressWarnings("unused") // For Jackson.
    private PingEvent() {}

    PingEvent(Object source, String origin, Destination destination, int key) {
        super(source, origin, destination);
        this.key = key;
    }

    public int getKey() {
        return key;
    }
}
