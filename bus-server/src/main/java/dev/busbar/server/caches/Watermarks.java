package dev.busbar.server.caches;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.eviction.CacheReport;
import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.message.Envelope;
import dev.busbar.server.ledger.StateStore;
import dev.busbar.server.security.Caller;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/**
 * Passes each publisher's watermarks on to its application's other nodes. They are stored, at most once a check-in,
 * because a publisher may be gone by the time that a restarted server hears from those nodes.
 */
@Component
public class Watermarks {

    private static final String KIND = "watermarks";
    private static final int MAX_PUBLISHERS = 50_000;
    private static final int MAX_APPLICATIONS = 10_000;
    private static final long KEPT_MILLIS = Watermark.KEPT.multipliedBy(2).toMillis();

    /** A node's uptime is as old as its request. */
    private static final long IN_TRANSIT_MILLIS = 60_000;

    private final SealingKeys keys;
    private final StateStore store;
    private final Clock clock;

    /** Versions start again with each process, so a cursor says whose it is. */
    private final String cursorPrefix = Long.toHexString(new SecureRandom().nextLong()) + "-";

    private final Map<String, Board> applications = new HashMap<>();
    private final Board operators = new Board();
    private long version;

    Watermarks(SealingKeys keys, StateStore store, Clock clock) {
        this.keys = keys;
        this.store = store;

        this.clock = clock;
        store.load(KIND, Posting.class)
                .forEach(posting -> board(posting).post(posting.asOf(clock.instant()), ++version, now()));
    }

    /** Takes in a node's watermarks and returns those of the others, if the caller may act as its application. */
    public @Nullable CacheReply exchange(Caller caller, NodeIdentity node, CacheReport report) {
        String application = report.application();
        if (!caller.mayActAs(application)) {
            return null;
        }
        NodeIdentity vouchedFor = new NodeIdentity(
                caller.mayActAs(NodeIdentity.applicationOf(node.id())) ? node.id() : application,
                node.aliases().stream()
                        .filter(alias -> caller.mayActAs(NodeIdentity.applicationOf(alias)))
                        .toList(),
                null);
        return exchange(keys.of(application), node.id(), vouchedFor, report);
    }

    private synchronized CacheReply exchange(String key, String node, NodeIdentity addressed, CacheReport report) {
        if (!report.watermarks().isEmpty()) {
            record(new Posting(
                    report.application(),
                    Envelope.EVERYONE,
                    node,
                    report.watermarks().stream()
                            .map(mark -> new Watermark(node, mark.cache(), mark.number(), mark.ageMillis()))
                            .toList(),
                    clock.instant()));
        }
        long seen = versionOf(report.cursor());
        Board peers = applications.getOrDefault(report.application(), new Board());
        List<Watermark> news = Stream.concat(
                        peers.after(seen, posting -> !posting.publisher().equals(node), now()),
                        operators.after(seen, posting -> addressed.matches(posting.destination()), now()))
                .filter(mark -> mark.ageMillis() <= report.uptimeMillis() + IN_TRANSIT_MILLIS)
                .toList();
        return new CacheReply(key, news, cursorPrefix + version);
    }

    private void record(Posting posting) {
        Board board = board(posting);
        Posting known = board.of(posting.publisher());
        Map<String, Long> before = known == null ? Map.of() : known.numbers();
        if (!posting.numbers().equals(before)) {
            board.post(posting, ++version, now());
            store.save(KIND, posting.name(), posting);
        }
    }

    /** Notes an operator's eviction, so that a node which misses it finds out. */
    public synchronized void requested(Envelope event, String cache) {
        record(new Posting(
                null, event.destination(), event.id(), List.of(Watermark.ofEvent(event.id(), cache)), clock.instant()));
    }

    private Board board(Posting posting) {
        String application = posting.application();
        if (application != null && applications.size() >= MAX_APPLICATIONS && !applications.containsKey(application)) {
            throw new ResponseStatusException(
                    HttpStatus.TOO_MANY_REQUESTS,
                    "This server already keeps the watermarks of " + MAX_APPLICATIONS + " applications");
        }
        return application == null ? operators : applications.computeIfAbsent(application, name -> new Board());
    }

    private long versionOf(@Nullable String cursor) {
        return cursor != null && cursor.matches(cursorPrefix + "\\d{1,18}")
                ? Long.parseLong(cursor.substring(cursorPrefix.length()))
                : 0;
    }

    @Scheduled(fixedDelay = 10, timeUnit = TimeUnit.SECONDS)
    synchronized void forgetOld() {
        Stream.concat(Stream.of(operators), applications.values().stream())
                .flatMap(board -> board.trim(now() - KEPT_MILLIS, MAX_PUBLISHERS).stream())
                .forEach(posting -> store.delete(KIND, posting.name()));
        applications.values().removeIf(Board::isEmpty);
    }

    private static long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
