package dev.busbar.server.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.Position;
import dev.busbar.bus.receipt.Result;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the server knows about one node. It is stored in the ledger as it is.
 *
 * @param last the node's last check-in, without its report
 * @param result the outcome of its last target
 * @param aim for each set, the digest that the node has, or will have once it has done as ordered
 * @param waiting what it has yet to be handed
 * @param handed what it was handed and has not reported on
 * @param lostAt when it was found to be silent
 */
record Node(
        CheckIn last,
        @Nullable Result result,
        List<String> aim,
        @Nullable Order waiting,
        @Nullable Handed handed,
        @Nullable Instant lostAt) {

    record Handed(Order order, Position position) {}

    static Node unknown(CheckIn checkIn) {
        return new Node(checkIn, null, List.of(), null, null, null);
    }

    String id() {
        return last.node().id();
    }

    List<ConfigSet> sets() {
        return last.sets().stream().map(CheckIn.SeenSet::set).toList();
    }

    /** The digests that the node last dealt with. A set that no target has named yet has an empty one. */
    List<String> seen() {
        return last.sets().stream()
                .map(set -> requireNonNullElse(set.digest(), ""))
                .toList();
    }

    /** The order that a check-in reports on, if it does. */
    @Nullable
    Order answeredBy(CheckIn checkIn) {
        return handed != null && checkIn.report() != null && checkIn.position().equals(handed.position())
                ? handed.order()
                : null;
    }

    /** Takes in a check-in. A target that it does not report on was lost on the way, and waits again. */
    Node after(CheckIn checkIn) {
        CheckIn.Report report = checkIn.report();
        Order again = handed == null ? null : handed.order();
        if (report != null && again != null && answeredBy(checkIn) != null) {
            again = report.retry() ? new Order(again.mode(), List.of()) : null;
        }
        Order owed = Order.merge(again, waiting);
        CheckIn kept = new CheckIn(
                checkIn.node(), checkIn.sets(), checkIn.position(), checkIn.revision(), checkIn.healthy(), null, false);
        Node node = new Node(kept, report == null ? result : report.result(), aim, owed, null, null);
        return owed != null ? node : new Node(kept, node.result, node.seen(), null, null, null);
    }

    Node ordered(Order order, List<String> digests) {
        return new Node(last, result, digests, Order.merge(waiting, order), handed, lostAt);
    }

    Node handed(Order order, Position position, List<String> digests) {
        return new Node(last, result, digests, null, new Handed(order, position), lostAt);
    }

    Node lost(Instant at) {
        return new Node(last, result, aim, waiting, handed, at);
    }
}
