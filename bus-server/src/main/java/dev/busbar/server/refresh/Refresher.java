package dev.busbar.server.refresh;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.transport.Threads;
import dev.busbar.server.fleet.Fleet;
import dev.busbar.server.fleet.Followed;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Mirrors;
import dev.busbar.server.git.Repositories;
import dev.busbar.server.verdict.EventRecorder;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Runs refreshes, one at a time on its own thread, each after the fetch that it asked for. */
@Component
public class Refresher implements AutoCloseable {

    private static final Log log = LogFactory.getLog(Refresher.class);
    private static final Duration MAX_FETCH_WAIT = Duration.ofSeconds(30);
    /** How much sooner than the server a stock client may have heard a refresh on the bus. */
    private static final Duration BUS_DELAY = Duration.ofSeconds(2);

    private static final String POLL = "poll";

    private final Mirrors mirrors;
    private final Followed followed;
    private final Fleet fleet;
    private final Changes changes;
    private final Announcer announcer;
    private final EventRecorder events;
    private final boolean snapshots;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.named("busbar-refresh"));
    /** While a caller's fetch is under way, the changes that it finds are that caller's to report. */
    private final AtomicInteger callers = new AtomicInteger();

    private final Map<Mirror, Started> lastPush = new HashMap<>();
    private volatile long movedAt = System.nanoTime() - BUS_DELAY.toNanos();

    Refresher(
            Mirrors mirrors,
            Followed followed,
            Fleet fleet,
            Changes changes,
            Announcer announcer,
            EventRecorder events,
            ObjectProvider<Repositories> repositories) {
        this.mirrors = mirrors;
        this.followed = followed;
        this.fleet = fleet;
        this.changes = changes;
        this.announcer = announcer;
        this.events = events;
        this.snapshots = repositories.getIfAvailable() != null;
        mirrors.onMove(mirror -> {
            movedAt = System.nanoTime();
            thread.execute(this::followPushes);
        });
    }

    /** Fetches everything, then refreshes the nodes that the event's destination matches. */
    public CompletableFuture<Started> refresh(Envelope event, Target.Mode mode, String actor) {
        return afterFetch(mirrors.all(), failure -> refreshNow(event, mode, actor, failure, true));
    }

    /** The same for a refresh that is already on the bus. Stock clients hear it again only if they may have read too early. */
    public CompletableFuture<Started> refreshSeenOnBus(Envelope event) {
        long earliestRead = System.nanoTime() - BUS_DELAY.toNanos();
        return afterFetch(
                mirrors.all(),
                failure -> refreshNow(event, Target.Mode.ALL_IMPORTS, "bus", failure, movedAt - earliestRead > 0));
    }

    /**
     * Handles a webhook. One that finds nothing new gets the event of the push before it, so a repeat has no effect and
     * the same verdict.
     *
     * @param named the repositories that the webhook named; none if it named no known one
     */
    public CompletableFuture<Started> push(Collection<Mirror> named, String actor) {
        Collection<Mirror> hooked = named.isEmpty() ? mirrors.all() : named;
        return afterFetch(hooked, failure -> {
            if (!snapshots) {
                return refreshNow(
                        events.envelope(StockTypes.REFRESH, Envelope.EVERYONE),
                        Target.Mode.ALL_IMPORTS,
                        actor,
                        null,
                        true);
            }
            // A webhook that could be for any of several repositories is taken to be for those that changed.
            hooked.stream()
                    .filter(mirror -> !named.isEmpty() || hooked.size() == 1 || changes.hasMoved(mirror))
                    .forEach(followed::add);
            Started earlier = hooked.stream()
                    .map(lastPush::get)
                    .filter(Objects::nonNull)
                    .max(Comparator.comparing(Started::nanos))
                    .orElse(null);
            return requireNonNullElse(pushNow(actor, failure, failure != null || earlier == null), earlier);
        });
    }

    /** Covers webhooks that were lost, and pushes made while the server was down. */
    @Scheduled(fixedDelayString = "${busbar.poll-interval:60s}")
    @SuppressWarnings("FutureReturnValueIgnored")
    void poll() {
        List<Mirror> due = mirrors.all().stream()
                .filter(mirror -> followed.contains(mirror) || !mirror.status().attempted())
                .toList();
        fetch(due).thenRunAsync(this::followPushes, thread);
    }

    private CompletableFuture<Started> afterFetch(
            Collection<Mirror> repositories, Function<@Nullable String, Started> work) {
        callers.incrementAndGet();
        return fetch(repositories)
                .thenApplyAsync(
                        failures -> {
                            try {
                                return work.apply(failures.isEmpty() ? null : String.join("; ", failures));
                            } finally {
                                callers.decrementAndGet();
                                thread.execute(this::followPushes);
                            }
                        },
                        thread);
    }

    /** Completes with the reasons for which repositories could not be fetched. */
    private static CompletableFuture<List<String>> fetch(Collection<Mirror> repositories) {
        List<CompletableFuture<Optional<String>>> fetches = repositories.stream()
                .map(mirror -> mirror.fetch()
                        .thenApply(status -> Optional.ofNullable(status.failure()))
                        .completeOnTimeout(
                                Optional.of(
                                        mirror.name() + " was not fetched within " + MAX_FETCH_WAIT.toSeconds() + " s"),
                                MAX_FETCH_WAIT.toSeconds(),
                                TimeUnit.SECONDS))
                .toList();
        return CompletableFuture.allOf(fetches.toArray(CompletableFuture[]::new))
                .thenApply(done ->
                        fetches.stream().flatMap(fetch -> fetch.join().stream()).toList());
    }

    private Started refreshNow(
            Envelope event, Target.Mode mode, String actor, @Nullable String fetchFailure, boolean tellStockClients) {
        Instant at = events.now();
        Fleet.Ordered ordered = fleet.refresh(event.id(), event.destination(), mode);
        announcer.toStarterNodes(event, ordered);
        if (tellStockClients) {
            announcer.toStockClients(event, event.destination());
        }
        Set<Problem> problems = new LinkedHashSet<>(ordered.problems());
        if (event.destination().equals(Envelope.EVERYONE)) {
            problems.addAll(changes.take(mirrors.all()).problems());
        }
        events.record(event, at, actor, List.of(event.destination()), ordered.expected() > 0, fetchFailure, problems);
        return new Started(event.id(), fetchFailure, List.of(event.destination()), System.nanoTime());
    }

    private void followPushes() {
        try {
            if (callers.get() == 0) {
                pushNow(POLL, null, false);
            }
        } catch (RuntimeException e) {
            log.error("Could not pass a push on to the fleet", e);
        }
    }

    /** Returns null if nothing has happened and no event is asked for regardless. */
    private @Nullable Started pushNow(String actor, @Nullable String fetchFailure, boolean always) {
        List<Mirror> moved = mirrors.all().stream()
                .filter(mirror -> followed.contains(mirror) && changes.hasMoved(mirror))
                .toList();
        Envelope event = events.envelope(StockTypes.REFRESH, Envelope.EVERYONE);
        Instant at = events.now();
        Fleet.Ordered ordered = fleet.push(event.id());
        if (!always && moved.isEmpty() && ordered.expected() == 0) {
            return null;
        }
        announcer.toStarterNodes(event, ordered);
        Changes.Summary summary = changes.take(moved);
        summary.stockDestinations().forEach(destination -> announcer.toStockClients(event, destination));
        summary.problems().addAll(ordered.problems());
        events.record(event, at, actor, summary.stockDestinations(), true, fetchFailure, summary.problems());
        Started started =
                new Started(event.id(), fetchFailure, List.copyOf(summary.stockDestinations()), System.nanoTime());
        if (fetchFailure == null) {
            (moved.isEmpty() ? mirrors.all() : moved).forEach(mirror -> lastPush.put(mirror, started));
        }
        return started;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    /**
     * A refresh that has been ordered.
     *
     * @param destinations where stock clients were told to refresh
     */
    public record Started(String event, @Nullable String fetchFailure, List<String> destinations, long nanos) {}
}
