package dev.busbar.server.verdict;

import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.transport.Participant;
import dev.busbar.server.config.StockReaders;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Gives the server's own events their envelope, and records them with what is known about their audience. */
@Component
public class EventRecorder {

    private final Verdicts verdicts;
    private final StockReaders readers;
    private final Participant self;
    private final Clock clock;

    EventRecorder(Verdicts verdicts, StockReaders readers, Participant self, Clock clock) {
        this.verdicts = verdicts;
        this.readers = readers;
        this.self = self;
        this.clock = clock;
    }

    public Envelope envelope(String type, String destination) {
        return Envelope.of(type, self.id(), destination);
    }

    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    /**
     * Records an event.
     *
     * @param stockDestinations where it was sent to stock clients
     * @param matchedNode whether its destination matched a starter node
     */
    public void record(
            Envelope event,
            Instant at,
            String actor,
            Collection<String> stockDestinations,
            boolean matchedNode,
            @Nullable String fetchFailure,
            Collection<Problem> problems) {
        List<String> unverified = stockDestinations.stream()
                .flatMap(destination -> readers.matching(destination).stream())
                .distinct()
                .toList();
        boolean unmatched =
                !matchedNode && unverified.isEmpty() && !event.destination().equals(Envelope.EVERYONE);
        verdicts.record(new Event(
                event, at, actor, new Event.Findings(fetchFailure, List.copyOf(problems), unverified, unmatched)));
    }
}
