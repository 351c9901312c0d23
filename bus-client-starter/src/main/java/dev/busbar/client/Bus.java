package dev.busbar.client;

import dev.busbar.bus.transport.BusUnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Publishes events to every node, or with {@link #to} to some. An event is a {@link BusEvent} or a stock
 * {@code RemoteApplicationEvent}, and an ordinary {@code @EventListener} handles it.
 *
 * <p>A listener runs once on each connected node that the destination matches, in the order of publishing, on a thread
 * of the bus. That goes for the publisher's own listeners too. A node that is not connected never gets the event.
 */
public interface Bus {

    /** How long {@link #publishForVerdict(Object)} waits for the nodes. */
    Duration DEFAULT_WAIT = Duration.ofSeconds(10);

    /** A bus whose events are for the nodes that a destination matches, such as {@code orders} or {@code orders:prod:**}. */
    Bus to(String destination);

    /**
     * Hands an event to the broker at once, also inside a transaction.
     *
     * @throws IllegalArgumentException if the object is no event, or is larger than 1 MB as JSON
     * @throws BusUnavailableException if it could not be sent
     */
    void publish(Object event);

    /** As {@link #publishForVerdict(Object, Duration)}, with the {@link #DEFAULT_WAIT}. */
    default CompletableFuture<Verdict> publishForVerdict(Object event) {
        return publishForVerdict(event, DEFAULT_WAIT);
    }

    /**
     * Publishes as {@link #publish} does, and has the server collect each node's outcome.
     *
     * @return the verdict once every node has answered, or as it stands after the wait. The future fails with a
     *     {@link VerdictUnavailableException} if the server cannot be asked; the event has been published even so.
     */
    CompletableFuture<Verdict> publishForVerdict(Object event, Duration wait);
}
