package dev.busbar.bus.transport;

/** The three destinations of the bus. Each is named after {@code spring.cloud.bus.destination}. */
public enum Topic {
    /** Custom events and operators' evictions, shared with stock clients. */
    EVENTS(""),
    /** Announcements and the nodes' own evictions, read by starter nodes. */
    CONTROL(".control"),
    /** Receipts, read by servers. */
    RECEIPTS(".receipts");

    private final String suffix;

    Topic(String suffix) {
        this.suffix = suffix;
    }

    String below(String busDestination) {
        return busDestination + suffix;
    }
}
