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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.eclipse.jgit.lib.ObjectId;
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

    private final Mirrors mirrors;
    private final Followed followed;
    private final Fleet fleet;
    private final Changes changes;
    private final Obstacles obstacles;
    private final Announcer announcer;
    private final EventRecorder events;
    private final @Nullable Repositories repositories;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.named("busbar-refresh"));
    /** While a caller's fetch is under way, the changes that it finds are that caller's to report. */
    private final AtomicInteger callers = new AtomicInteger();
    /** For each repository, the event that carried its present commits to the fleet. */
    private final Map<Mirror, Carrier> carriers = new HashMap<>();

    private volatile long movedAt = System.nanoTime() - BUS_DELAY.toNanos();

    Refresher(
            Mirrors mirrors,
            Followed followed,
            Fleet fleet,
            Changes changes,
            Obstacles obstacles,
            Announcer announcer,
            EventRecorder events,
            ObjectProvider<Repositories> repositories) {
        this.mirrors = mirrors;
        this.followed = followed;
        this.fleet = fleet;
        this.changes = changes;
        this.obstacles = obstacles;
        this.announcer = announcer;
        this.events = events;
        this.repositories = repositories.getIfAvailable();
        mirrors.onMove(mirror -> {
            movedAt = System.nanoTime();
            thread.execute(this::followPushes);
        });
    }

    /** Fetches everything, then refreshes the nodes that the event's destination matches. */
    public CompletableFuture<Started> refresh(Envelope event, Target.Mode mode, String actor) {
        return afterFetch(mirrors.all(), failures -> refreshNow(event, mode, actor, failures, true));
    }

    /** The same for a refresh that is already on the bus. Stock clients hear it again only if they may have read too early. */
    public CompletableFuture<Started> refreshSeenOnBus(Envelope event) {
        long earliestRead = System.nanoTime() - BUS_DELAY.toNanos();
        return afterFetch(
                mirrors.all(),
                failures -> refreshNow(event, Target.Mode.ALL_IMPORTS, "bus", failures, movedAt - earliestRead > 0));
    }

    /**
     * Handles a webhook. One that finds nothing new gets the event that carried its commit, so a repeat has no effect and
     * the same verdict.
     *
     * @param named the repositories that the webhook named; none if it named no known one
     */
    public CompletableFuture<Started> push(Collection<Mirror> named, String actor) {
        Collection<Mirror> hooked = named.isEmpty() ? mirrors.all() : named;
        return afterFetch(hooked, failures -> {
            if (repositories == null) {
                return refreshNow(
                        events.envelope(StockTypes.REFRESH, Envelope.EVERYONE),
                        Target.Mode.ALL_IMPORTS,
                        actor,
                        failures,
                        true);
            }
            // A webhook that could be for any of several repositories is taken to be for those that changed.
            hooked.stream()
                    .filter(mirror -> !named.isEmpty() || hooked.size() == 1 || changes.hasMoved(mirror))
                    .forEach(followed::add);
            // It may also be for one that has never been opened, whose stock clients last read from another server.
            boolean unopened = named.isEmpty()
                    && repositories.hasTemplates()
                    && hooked.stream().noneMatch(changes::hasMoved);
            Started earlier = hooked.stream()
                    .map(this::carrier)
                    .filter(Objects::nonNull)
                    .max(Comparator.comparing(Started::nanos))
                    .orElse(null);
            return requireNonNullElse(
                    pushNow(actor, failures, unopened || !failures.isEmpty() || earlier == null, unopened), earlier);
        });
    }

    /** Covers webhooks that were lost, and pushes made while the server was down. */
    @Scheduled(fixedDelayString = "${busbar.poll-interval:60s}")
    @SuppressWarnings("FutureReturnValueIgnored")
    void poll() {
        List<Mirror> due = mirrors.all().stream()
                .filter(mirror -> followed.contains(mirror) || !mirror.hasBeenFetched())
                .toList();
        fetch(due).thenRunAsync(this::followPushes, thread);
    }

    private CompletableFuture<Started> afterFetch(Collection<Mirror> due, Function<Map<Mirror, String>, Started> work) {
        callers.incrementAndGet();
        return fetch(due)
                .thenApplyAsync(
                        failures -> {
                            try {
                                return work.apply(failures);
                            } finally {
                                callers.decrementAndGet();
                                thread.execute(this::followPushes);
                            }
                        },
                        thread);
    }

    /** Completes with the repositories that could not be fetched, and why. */
    private static CompletableFuture<Map<Mirror, String>> fetch(Collection<Mirror> due) {
        Map<Mirror, String> failures = new ConcurrentHashMap<>();
        return CompletableFuture.allOf(due.stream()
                        .map(mirror -> mirror.fetch()
                                .thenApply(status -> Optional.ofNullable(status.failure()))
                                .completeOnTimeout(
                                        Optional.of(mirror.name() + " was not fetched within "
                                                + MAX_FETCH_WAIT.toSeconds() + " s"),
                                        MAX_FETCH_WAIT.toSeconds(),
                                        TimeUnit.SECONDS)
                                .thenAccept(failure -> failure.ifPresent(reason -> failures.put(mirror, reason))))
                        .toArray(CompletableFuture[]::new))
                .thenApply(done -> failures);
    }

    private Started refreshNow(
            Envelope event,
            Target.Mode mode,
            String actor,
            Map<Mirror, String> fetchFailures,
            boolean tellStockClients) {
        Instant at = events.now();
        String destination = event.destination();
        List<Mirror> moved = mirrors.all().stream().filter(changes::hasMoved).toList();
        Fleet.Ordered ordered = fleet.refresh(event.id(), destination, mode);
        announcer.toStarterNodes(event, ordered);
        if (tellStockClients) {
            announcer.toStockClients(event, destination);
        }
        Set<Problem> problems = obstacles.holds(ordered, destination);
        if (destination.equals(Envelope.EVERYONE)) {
            problems.addAll(changes.take(moved).problems());
        }
        Started started =
                Started.of(event, obstacles.relevant(fetchFailures, ordered, destination), List.of(destination));
        events.record(
                event, at, actor, started.destinations(), ordered.expected() > 0, started.fetchFailure(), problems);
        if (ordered.expected() > 0 || destination.equals(Envelope.EVERYONE)) {
            remember(moved, started);
        }
        return started;
    }

    private void followPushes() {
        try {
            if (callers.get() == 0) {
                pushNow("poll", Map.of(), false, false);
            }
        } catch (RuntimeException e) {
            log.error("Could not pass a push on to the fleet", e);
        }
    }

    /** Returns null if nothing has happened and no event is asked for regardless. */
    private @Nullable Started pushNow(
            String actor, Map<Mirror, String> fetchFailures, boolean always, boolean toAllStockClients) {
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
        Started started = Started.of(
                event, fetchFailures, toAllStockClients ? List.of(Envelope.EVERYONE) : summary.stockDestinations());
        started.destinations().forEach(destination -> announcer.toStockClients(event, destination));
        summary.problems().addAll(obstacles.newHolds(ordered));
        events.record(event, at, actor, started.destinations(), true, started.fetchFailure(), summary.problems());
        // With nothing left for this event to do, a refresh before it has carried the commit.
        boolean idle = ordered.expected() == 0 && summary.problems().isEmpty() && fetchFailures.isEmpty();
        Started earlier = idle && moved.size() == 1 ? carrier(moved.get(0)) : null;
        if (earlier != null) {
            return earlier;
        }
        remember(
                moved.isEmpty()
                        ? mirrors.all().stream()
                                .filter(mirror -> !idle || carrier(mirror) == null)
                                .toList()
                        : moved,
                started);
        return started;
    }

    private void remember(List<Mirror> repositories, Started event) {
        if (event.fetchFailure() == null) {
            repositories.forEach(mirror -> carriers.put(mirror, new Carrier(mirror.refs(), event)));
        }
    }

    private @Nullable Started carrier(Mirror mirror) {
        Carrier carrier = carriers.get(mirror);
        return carrier != null && carrier.refs().equals(mirror.refs()) ? carrier.event() : null;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private record Carrier(Map<String, ObjectId> refs, Started event) {}

    /**
     * A refresh that has been ordered.
     *
     * @param destinations where stock clients were told to refresh
     */
    public record Started(String event, @Nullable String fetchFailure, List<String> destinations, long nanos) {

        static Started of(Envelope event, Map<Mirror, String> fetchFailures, Collection<String> destinations) {
            return new Started(
                    event.id(),
                    fetchFailures.isEmpty() ? null : String.join("; ", fetchFailures.values()),
                    List.copyOf(destinations),
                    System.nanoTime());
        }
    }
}
