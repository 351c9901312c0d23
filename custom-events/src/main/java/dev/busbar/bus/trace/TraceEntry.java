package dev.busbar.bus.trace;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the trace: an event that was sent, or a node's answer to one.
 *
 * @param id the id of the event
 * @param origin the publisher of an event, or the node that answered
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record TraceEntry(
        Instant timestamp,
        String signal,
        String type,
        String id,
        String origin,
        String destination,
        @Nullable Outcome outcome,
        List<String> keys,
        List<Problem> problems) {

    /** How many lines a trace shows. */
    public static final int LIMIT = 200;

    /** The reply of {@code bustrace}, newest first. */
    public record Trace(List<TraceEntry> traces) {}

    public static TraceEntry sent(Instant at, Envelope event) {
        return new TraceEntry(
                at,
                "spring.cloud.bus.sent",
                event.type(),
                event.id(),
                event.origin(),
                event.destination(),
                null,
                List.of(),
                List.of());
    }

    public static TraceEntry answered(Instant at, Envelope event, String node, Result result) {
        return new TraceEntry(
                at,
                "spring.cloud.bus.ack",
                event.type(),
                event.id(),
                node,
                event.destination(),
                result.outcome(),
                result.keys(),
                result.problems());
    }
}
