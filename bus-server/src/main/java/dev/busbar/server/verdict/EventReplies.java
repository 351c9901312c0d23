package dev.busbar.server.verdict;

import dev.busbar.server.http.Query;
import dev.busbar.server.ledger.Ledger;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;
import org.springframework.web.server.ResponseStatusException;

/** Answers a call that started an event: with its location, and with its verdict if the caller asked to wait. */
@Component
public class EventReplies {

    static final String EVENTS = "/busbar/api/events";

    private final Verdicts verdicts;
    private final Ledger ledger;

    EventReplies(Verdicts verdicts, Ledger ledger) {
        this.verdicts = verdicts;
        this.ledger = ledger;
    }

    /** The {@code wait} parameter, in which a bare number is seconds. */
    public static Optional<Duration> requestedWait(HttpServletRequest request) {
        return Query.parameter(request, "wait").map(text -> {
            try {
                Duration wait = DurationStyle.detectAndParse(text, ChronoUnit.SECONDS);
                Assert.isTrue(!wait.isNegative() && wait.compareTo(Verdicts.MAX_WAIT) <= 0, "out of range");
                return wait;
            } catch (IllegalArgumentException e) {
                throw new ResponseStatusException(
                        HttpStatus.BAD_REQUEST,
                        "wait must be a duration of at most " + Verdicts.MAX_WAIT.toMinutes()
                                + "m, such as 10s, but is '" + text + "'");
            }
        });
    }

    public static URI location(HttpServletRequest request, String event) {
        return URI.create(request.getContextPath() + EVENTS + "/" + event);
    }

    /** The verdict under its own status. The time that {@code event} takes counts towards the wait. */
    public CompletableFuture<ResponseEntity<?>> verdict(
            HttpServletRequest request, CompletableFuture<String> event, Duration wait) {
        long start = System.nanoTime();
        return event.thenCompose(id -> verdicts.await(id, wait.minusNanos(System.nanoTime() - start)))
                .thenApply(verdict -> ResponseEntity.status(verdict.status())
                        .location(location(request, verdict.id()))
                        .contentType(MediaType.APPLICATION_JSON)
                        .body(verdict));
    }

    /** A 204, once the event is in the ledger. */
    public CompletableFuture<ResponseEntity<?>> accepted(HttpServletRequest request, String event) {
        return ledger.flush()
                .thenApply(stored -> ResponseEntity.noContent()
                        .location(location(request, event))
                        .build());
    }
}
