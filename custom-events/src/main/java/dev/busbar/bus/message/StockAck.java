package dev.busbar.bus.message;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The fields of Spring Cloud Bus's ack. The stock class loads whatever class {@code event} names; here it stays text.
 *
 * @param ackId the id of the event that was seen
 * @param event the class name of that event
 */
public record StockAck(
        String ackId,
        @Nullable String ackDestinationService,
        @Nullable String event) {

    public StockAck {
        requireNonNull(ackId, "ackId");
    }
}
