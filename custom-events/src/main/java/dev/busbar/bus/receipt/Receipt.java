package dev.busbar.bus.receipt;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A node's answer to one event.
 *
 * @param revision the commit that the node runs afterwards, for a refresh
 * @param millis how long the work took on the node
 */
public record Receipt(
        String event, String node, Result result, @Nullable String revision, long millis) {

    /** The type of the bus message that carries a receipt. */
    public static final String TYPE = "BusbarReceipt";

    public Receipt {
        requireNonNull(event, "event");
        requireNonNull(node, "node");
        requireNonNull(result, "result");
    }
}
