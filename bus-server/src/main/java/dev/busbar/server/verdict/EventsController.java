package dev.busbar.server.verdict;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.trace.TraceEntry;
import dev.busbar.server.http.Page;
import dev.busbar.server.ledger.Ledger;
import dev.busbar.server.settings.ServerPaths;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The history of events. */
@RestController
class EventsController {

    private final EventLog log;
    private final Verdicts verdicts;
    private final Ledger ledger;

    EventsController(EventLog log, Verdicts verdicts, Ledger ledger) {
        this.log = log;
        this.verdicts = verdicts;
        this.ledger = ledger;
    }

    @GetMapping(EventReplies.EVENTS)
    Page<Summary> events(
            @RequestParam(required = false) @Nullable String after, @RequestParam(defaultValue = "100") int limit) {
        catchUp();
        return Page.of(
                limit,
                count -> log.events(after, count).stream().map(Summary::of).toList(),
                Summary::id);
    }

    @GetMapping(EventReplies.EVENTS + "/{id}")
    CompletableFuture<Verdict> event(@PathVariable String id, HttpServletRequest request) {
        return verdicts.await(id, EventReplies.requestedWait(request).orElse(Duration.ZERO));
    }

    @GetMapping(ServerPaths.ACTUATOR + "/bustrace")
    TraceEntry.Trace trace() {
        catchUp();
        return new TraceEntry.Trace(log.trace());
    }

    /** A ledger that cannot be written can still be read. */
    private void catchUp() {
        ledger.flush().handle((stored, failure) -> true).join();
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Summary(
            String id,
            String type,
            String origin,
            String destination,
            Instant at,
            @Nullable String actor) {

        static Summary of(Event event) {
            Envelope envelope = event.envelope();
            return new Summary(
                    envelope.id(),
                    envelope.type(),
                    envelope.origin(),
                    envelope.destination(),
                    event.at(),
                    event.actor());
        }
    }
}
