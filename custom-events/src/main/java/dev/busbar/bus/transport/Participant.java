package dev.busbar.bus.transport;

import org.springframework.core.env.ConfigurableEnvironment;

/**
 * A process on the bus.
 *
 * @param id its unique bus id
 */
public record Participant(String id, boolean server) {

    /** This process, under an id that starts with its bus id and that no other process has. */
    public static Participant of(String busId, ConfigurableEnvironment environment, boolean server) {
        return new Participant(BusDefaults.uniqueId(busId, environment), server);
    }

    /** The destination that this kind of process reads besides {@link Topic#EVENTS}. */
    Topic ownTopic() {
        return server ? Topic.RECEIPTS : Topic.CONTROL;
    }
}
