package dev.busbar.server.verdict;

import dev.busbar.bus.message.BusJson;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.trace.TraceEntry;
import dev.busbar.server.ledger.Ledger;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** The ledger's events and receipts. */
@Component
class EventLog {

    private static final Duration MAX_AGE = Duration.ofDays(30);
    /** Counted apart for requested events and those only seen, so that a busy application cannot push out the history. */
    private static final int MAX_EVENTS = 100_000;

    private static final int MAX_RECEIPTS = 1_000_000;

    private final Ledger ledger;
    private final Clock clock;

    EventLog(Ledger ledger, Clock clock) {
        this.ledger = ledger;
        this.clock = clock;
    }

    /** @param requested whether the server itself was asked to publish it */
    void add(Event event, boolean requested) {
        ledger.write(
                "INSERT INTO events (id, at, requested, json) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
                event.envelope().id(),
                event.at().toEpochMilli(),
                requested,
                BusJson.MAPPER.writeValueAsString(event));
    }

    void expect(String event, String node, Route route) {
        ledger.write(
                "INSERT INTO receipts (event, node, at, route) VALUES (?, ?, ?, ?) ON CONFLICT (event, node) DO NOTHING",
                event,
                node,
                clock.millis(),
                route.name());
    }

    /** The first answer stands, and an expected one counts only if it comes by the route that was expected. */
    void answer(Receipt receipt, Route route) {
        ledger.write(
                """
                INSERT INTO receipts (event, node, at, json) VALUES (?, ?, ?, ?)
                ON CONFLICT (event, node) DO UPDATE SET at = excluded.at, json = excluded.json
                WHERE receipts.json IS NULL AND receipts.route = ?""",
                receipt.event(),
                receipt.node(),
                clock.millis(),
                BusJson.MAPPER.writeValueAsString(receipt),
                route.name());
    }

    void excuse(String event, String node) {
        ledger.write("DELETE FROM receipts WHERE event = ? AND node = ? AND json IS NULL", event, node);
    }

    Optional<Verdict> verdict(String id) {
        return ledger.query("SELECT json FROM events WHERE id = ?")
                .param(id)
                .query((row, index) -> event(row.getString(1)))
                .optional()
                .map(event -> Verdict.of(event, answers(id)));
    }

    private List<Verdict.Answer> answers(String event) {
        return ledger.query("SELECT node, route, json FROM receipts WHERE event = ? ORDER BY node")
                .param(event)
                .query((row, index) -> {
                    String json = row.getString("json");
                    Receipt receipt = json == null
                            ? new Receipt(event, row.getString("node"), Result.of(Outcome.SILENT), null, 0)
                            : BusJson.MAPPER.readValue(json, Receipt.class);
                    return new Verdict.Answer(receipt, row.getString("route") != null);
                })
                .list();
    }

    /** Newest first, starting below the event with the id {@code after}. */
    List<Event> events(@Nullable String after, int limit) {
        JdbcClient.StatementSpec query = after == null
                ? ledger.query("SELECT json FROM events ORDER BY number DESC LIMIT ?")
                : ledger.query(
                                "SELECT json FROM events WHERE number < (SELECT number FROM events WHERE id = ?) ORDER BY number DESC LIMIT ?")
                        .param(after);
        return query.param(limit).query((row, index) -> event(row.getString(1))).list();
    }

    List<TraceEntry> trace() {
        List<TraceEntry> answers = ledger.query("""
                        SELECT r.at, r.json AS receipt, e.json AS event FROM receipts r JOIN events e ON e.id = r.event
                        WHERE r.json IS NOT NULL ORDER BY r.number DESC LIMIT ?""")
                .param(TraceEntry.LIMIT)
                .query((row, index) -> {
                    Receipt receipt = BusJson.MAPPER.readValue(row.getString("receipt"), Receipt.class);
                    return TraceEntry.answered(
                            Instant.ofEpochMilli(row.getLong("at")),
                            event(row.getString("event")).envelope(),
                            receipt.node(),
                            receipt.result());
                })
                .list();
        return Stream.concat(
                        answers.stream(),
                        events(null, TraceEntry.LIMIT).stream()
                                .map(event -> TraceEntry.sent(event.at(), event.envelope())))
                .sorted(Comparator.comparing(TraceEntry::timestamp).reversed())
                .limit(TraceEntry.LIMIT)
                .toList();
    }

    private static Event event(String json) {
        return BusJson.MAPPER.readValue(json, Event.class);
    }

    @Scheduled(initialDelay = 1, fixedDelay = 1, timeUnit = TimeUnit.MINUTES)
    void prune() {
        long oldest = clock.instant().minus(MAX_AGE).toEpochMilli();
        for (boolean requested : List.of(true, false)) {
            ledger.write("""
                    DELETE FROM events WHERE requested = ? AND number <=
                    (SELECT number FROM events WHERE requested = ? ORDER BY number DESC LIMIT 1 OFFSET ?)""", requested, requested, MAX_EVENTS);
        }
        // An event goes when its receipts do, or its verdict would change.
        String tooMany = "number <= (SELECT MAX(number) FROM receipts) - " + MAX_RECEIPTS;
        ledger.write(
                "DELETE FROM events WHERE at < ? OR id IN (SELECT event FROM receipts WHERE " + tooMany + ")", oldest);
        ledger.write("DELETE FROM receipts WHERE at < ? OR " + tooMany, oldest);
    }
}
