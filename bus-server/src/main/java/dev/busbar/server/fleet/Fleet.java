package dev.busbar.server.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.Position;
import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.server.config.ConfigCatalog;
import dev.busbar.server.ledger.StateStore;
import dev.busbar.server.settings.BusbarProperties;
import dev.busbar.server.verdict.Route;
import dev.busbar.server.verdict.Verdicts;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.util.CollectionUtils;
import org.springframework.web.server.ResponseStatusException;

/**
 * Keeps a target for every node.
 *
 * <p>One lock covers check-ins and orders, so an order sees each node either before or after a check-in. A node that
 * was handed config just before a push is therefore ordered again, and one that is handed it just after needs no order.
 * Nothing under the lock reaches the network or waits for the ledger.
 */
@Component
public class Fleet {

    private static final String NODES = "node";
    private static final String POSITION = "position";
    private static final int MAX_NODES = 100_000;
    private static final int MISSED_CHECK_INS = 3;
    private static final Duration LOST_NODES_ARE_KEPT = Duration.ofDays(1);

    private final ConfigCatalog catalog;
    private final Followed followed;
    private final Verdicts verdicts;
    private final StateStore store;
    private final Clock clock;
    private final Duration patience;
    private final NavigableMap<String, Node> nodes = new ConcurrentSkipListMap<>();
    private final Map<String, Instant> lastSeen = new ConcurrentHashMap<>();
    private @Nullable Instant firstSweep;
    private Position position;

    Fleet(
            ConfigCatalog catalog,
            Followed followed,
            Verdicts verdicts,
            StateStore store,
            Clock clock,
            BusbarProperties settings) {
        this.catalog = catalog;
        this.followed = followed;
        this.verdicts = verdicts;
        this.store = store;
        this.clock = clock;
        this.patience = settings.checkInInterval().multipliedBy(MISSED_CHECK_INS);
        this.position =
                store.load(POSITION, Position.class).stream().findFirst().orElse(new Position(1, 0));
        store.load(NODES, Node.class).forEach(node -> nodes.put(node.id(), node));
    }

    /** Takes in a check-in, and returns what the node should do now. */
    synchronized @Nullable Target checkIn(CheckIn checkIn) {
        String id = checkIn.node().id();
        Node stored = nodes.get(id);
        if (stored == null && nodes.size() >= MAX_NODES) {
            throw new ResponseStatusException(
                    HttpStatus.TOO_MANY_REQUESTS, "This server already knows " + MAX_NODES + " nodes");
        }
        Node before = stored == null ? Node.unknown(checkIn) : stored;
        Order answered = before.answeredBy(checkIn);
        CheckIn.Report report = checkIn.report();
        if (answered != null && report != null) {
            answered.events()
                    .forEach(event -> verdicts.record(
                            new Receipt(event, id, report.result(), checkIn.revision(), report.millis()),
                            Route.CHECK_IN));
        }
        if (checkIn.leaving()) {
            forget(id);
            verdicts.excuse(id);
            return null;
        }
        if (checkIn.position().isAfter(position)) {
            moveTo(new Position(checkIn.position().epoch() + 1, 0));
        }
        lastSeen.put(id, clock.instant());
        Node node = before.after(checkIn);
        if (node.waiting() == null && needsCatchingUp(node, before.aim())) {
            advance();
            node = node.ordered(Order.CATCH_UP, node.aim());
        }
        Order order = node.waiting();
        Goal goal = order == null ? null : Goal.of(node, catalog);
        if (order == null
                || goal == null
                || !goal.isAvailable()
                || goal.hasMovedFrom(node.seen(), mirror -> !mirror.hasBeenFetched())) {
            keep(node);
            return null;
        }
        keep(node.handed(order, position, goal.digests()));
        return new Target(position, order.mode(), CollectionUtils.lastElement(order.events()), goal.contents());
    }

    /**
     * A starting node gets stable, since a refresh may have passed while it started. So does one that is not where this
     * server left it, if it follows pushes and the mirror cannot be older than the node.
     */
    private boolean needsCatchingUp(Node node, List<String> expected) {
        if (node.last().sets().stream().anyMatch(set -> set.digest() == null)) {
            return true;
        }
        return !node.seen().equals(expected)
                && Goal.of(node, catalog)
                        .hasMovedFrom(node.seen(), mirror -> followed.contains(mirror) && mirror.hasBeenFetched());
    }

    /** Orders every node that the destination matches to refresh, changed or not. */
    public synchronized Ordered refresh(String event, String destination, Target.Mode mode) {
        return order(
                new Order(mode, List.of(event)), node -> node.last().node().matches(destination), (node, goal) -> true);
    }

    /** Orders the nodes that follow pushes, and whose config has changed, to take it. */
    public synchronized Ordered push(String event) {
        return order(
                new Order(Target.Mode.SERVER_CONFIG, List.of(event)),
                node -> true,
                (node, goal) ->
                        goal.hasMovedFrom(node.aim(), mirror -> followed.contains(mirror) && mirror.hasBeenFetched()));
    }

    private Ordered order(Order order, Predicate<Node> addressed, BiPredicate<Node, Goal> due) {
        advance();
        Map<List<ConfigSet>, Goal> goals = new HashMap<>();
        Set<ConfigSet> sets = new HashSet<>();
        List<String> expected = new ArrayList<>();
        Set<List<ConfigSet>> live = new HashSet<>();
        for (Node node : nodes.values()) {
            if (!addressed.test(node)) {
                continue;
            }
            Goal goal = goals.computeIfAbsent(node.sets(), same -> Goal.of(node, catalog));
            boolean ordered = goal.isAvailable() && due.test(node, goal);
            if (ordered) {
                keep(node.ordered(order, goal.digests()));
            }
            if (node.lostAt() == null) {
                live.add(node.sets());
                if (ordered) {
                    expected.add(node.id());
                    sets.add(requireNonNull(CollectionUtils.lastElement(node.sets())));
                }
            }
        }
        order.events().forEach(event -> verdicts.expect(event, expected, Route.CHECK_IN));
        return new Ordered(expected.size(), List.copyOf(sets), List.copyOf(live));
    }

    /** The ids of the live nodes that a destination matches. */
    public List<String> live(String destination) {
        return nodes.values().stream()
                .filter(node -> node.lostAt() == null && node.last().node().matches(destination))
                .map(Node::id)
                .toList();
    }

    NavigableMap<String, Node> nodes() {
        return Collections.unmodifiableNavigableMap(nodes);
    }

    @Nullable
    Instant lastSeen(String id) {
        return lastSeen.get(id);
    }

    /** Finds the silent nodes. One that this process has not heard from yet is given its full time from the first sweep. */
    @Scheduled(fixedDelay = 1, timeUnit = TimeUnit.SECONDS)
    synchronized void sweep() {
        Instant now = clock.instant();
        Instant since = requireNonNullElse(firstSweep, now);
        firstSweep = since;
        for (Node node : nodes.values()) {
            if (node.lostAt() == null
                    && lastSeen.getOrDefault(node.id(), since).plus(patience).isBefore(now)) {
                keep(node.lost(now));
            } else if (node.lostAt() != null
                    && node.lostAt().plus(LOST_NODES_ARE_KEPT).isBefore(now)) {
                forget(node.id());
            }
        }
    }

    private void keep(Node node) {
        if (!node.equals(nodes.put(node.id(), node))) {
            store.save(NODES, node.id(), node);
        }
    }

    private void forget(String id) {
        nodes.remove(id);
        lastSeen.remove(id);
        store.delete(NODES, id);
    }

    private void advance() {
        moveTo(new Position(position.epoch(), position.sequence() + 1));
    }

    private void moveTo(Position next) {
        position = next;
        store.save(POSITION, POSITION, next);
    }

    /**
     * What an order did.
     *
     * @param expected how many live nodes got it
     * @param sets for each of them, the set that it loads last, which is its most specific one
     * @param addressed the sets of every live node that was considered, ordered or not
     */
    public record Ordered(int expected, List<ConfigSet> sets, List<List<ConfigSet>> addressed) {}
}
