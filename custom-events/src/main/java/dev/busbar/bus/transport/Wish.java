package dev.busbar.bus.transport;

/** What a publisher wants back from the nodes that handle its event. */
public enum Wish {
    /** A receipt to the server for every outcome, and not only for a failure. */
    RECEIPT,
    /** A stock ack on the bus, because the publisher is tracing. */
    ACK,
    /** The event itself, because the publisher's own listeners have not seen it yet. */
    ECHO
}
