package dev.busbar.bus.checkin;

import static java.util.Objects.requireNonNull;

import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.eviction.CacheReport;
import dev.busbar.bus.receipt.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells the server: at every interval, after an announcement, and after each refresh.
 *
 * @param sets what the node loads, in the order of loading
 * @param position that of the last target that the node dealt with, whatever the outcome
 * @param revision the commit whose config the node runs
 * @param report the outcome of the last target, sent until a reply confirms it
 * @param leaving whether the node is shutting down
 * @param caches none if the node does not keep its caches coherent
 * @param handledEvents how many events the node has handled without sending a receipt, since its last check-in
 */
public record CheckIn(
        NodeIdentity node,
        List<SeenSet> sets,
        Position position,
        @Nullable String revision,
        boolean healthy,
        @Nullable Report report,
        boolean leaving,
        @Nullable CacheReport caches,
        long handledEvents) {

    /** Where a check-in is posted, below the server's address. */
    public static final String PATH = "/busbar/api/checkins";

    /** Marks a config read as coming from a starter node, so that the server does not take it for a stock client. */
    public static final String NODE_HEADER = "X-Busbar-Node";

    public CheckIn {
        requireNonNull(node, "node");
        requireNonNull(position, "position");
        sets = List.copyOf(sets);
    }

    /** A check-in that is about config alone. */
    public CheckIn(
            NodeIdentity node,
            List<SeenSet> sets,
            Position position,
            @Nullable String revision,
            boolean healthy,
            @Nullable Report report,
            boolean leaving) {
        this(node, sets, position, revision, healthy, report, leaving, null, 0);
    }

    /**
     * A config set that the node loads.
     *
     * @param digest that of the content which the node last applied or rejected; none if no target has named the set
     */
    public record SeenSet(ConfigSet set, @Nullable String digest) {

        public SeenSet {
            requireNonNull(set, "set");
        }
    }

    /**
     * What came of a target.
     *
     * @param retry whether the node wants the target again, because something else that it imports could not be read
     */
    public record Report(Result result, long millis, boolean retry) {

        public Report {
            requireNonNull(result, "result");
        }
    }

    /**
     * The server's answer. Without a target, the node has nothing to do.
     *
     * @param intervalMillis how long the node may wait before its next check-in
     * @param caches none unless the node reported on its caches, with a token that may act as its application
     */
    public record Reply(
            long intervalMillis,
            @Nullable Target target,
            @Nullable CacheReply caches) {}
}
