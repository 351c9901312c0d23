package dev.busbar.server.fleet;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import dev.busbar.server.config.ConfigCatalog;
import dev.busbar.server.http.Page;
import dev.busbar.server.verdict.Verdict;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The fleet as operators see it. */
@RestController
class NodesController {

    private final Fleet fleet;
    private final ConfigCatalog catalog;

    NodesController(Fleet fleet, ConfigCatalog catalog, MeterRegistry meters) {
        this.fleet = fleet;
        this.catalog = catalog;
        for (State state : State.values()) {
            Gauge.builder(
                            "busbar.nodes",
                            () -> fleet.nodes().values().stream()
                                    .filter(node -> stateOf(node) == state)
                                    .count())
                    .tag("state", state.label())
                    .register(meters);
        }
    }

    @GetMapping("/busbar/api/nodes")
    Page<NodeView> nodes(@RequestParam(defaultValue = "") String after, @RequestParam(defaultValue = "100") int limit) {
        return Page.of(
                limit,
                count -> fleet.nodes().tailMap(after, false).values().stream()
                        .limit(count)
                        .map(this::view)
                        .toList(),
                NodeView::id);
    }

    private NodeView view(Node node) {
        CheckIn last = node.last();
        Result result = requireNonNullElse(node.result(), Result.of(Outcome.UNCHANGED));
        return new NodeView(
                node.id(),
                stateOf(node),
                node.sets().stream().map(ConfigSet::toString).toList(),
                Verdict.abbreviate(last.revision()),
                last.node().build(),
                last.healthy(),
                fleet.lastSeen(node.id()),
                result.restart(),
                result.problems());
    }

    private State stateOf(Node node) {
        Outcome outcome = node.result() == null ? null : node.result().outcome();
        if (node.lostAt() != null) {
            return State.LOST;
        }
        if (outcome == Outcome.FAILED) {
            return State.FAILED;
        }
        if (node.waiting() != null || node.handed() != null) {
            return State.UPDATING;
        }
        if (outcome == Outcome.REJECTED) {
            return State.REJECTED;
        }
        return Goal.of(node, catalog).hasMovedFrom(node.seen(), any -> true) ? State.BEHIND : State.CURRENT;
    }

    enum State {
        CURRENT,
        UPDATING,
        BEHIND,
        REJECTED,
        FAILED,
        LOST;

        @JsonValue
        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record NodeView(
            String id,
            State state,
            List<String> sets,
            @Nullable String revision,
            @Nullable String build,
            boolean healthy,
            @Nullable Instant lastSeen,
            List<String> restart,
            List<Problem> problems) {}
}
