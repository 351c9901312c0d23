package dev.busbar.server.verdict;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What became of an event.
 *
 * @param complete whether every expected node has answered
 * @param problems why a commit is held
 * @param unverified applications that may have stock clients, about which nothing is known for sure
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Verdict(
        String id,
        String type,
        String destination,
        Instant at,
        @Nullable String actor,
        int status,
        boolean complete,
        int expected,
        Map<String, Long> counts,
        List<NodeOutcome> nodes,
        @Nullable String fetchFailure,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Problem> problems,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> unverified) {

    static Verdict of(Event event, List<Answer> answers) {
        // A refresh is reported over HTTP with a token, so a receipt from the bus counts for nothing there.
        boolean refresh = event.envelope().type().equals(StockTypes.REFRESH);
        List<Answer> counted = answers.stream()
                .filter(answer -> !refresh || answer.expected() || answer.outcome() == Outcome.ACKED)
                .toList();
        Map<Outcome, Long> outcomes =
                counted.stream().collect(Collectors.groupingBy(Answer::outcome, TreeMap::new, Collectors.counting()));
        Map<String, Long> counts = new LinkedHashMap<>();
        outcomes.forEach((outcome, count) -> counts.put(outcome.label(), count));
        Event.Findings findings = event.findings();
        return new Verdict(
                event.envelope().id(),
                event.envelope().type(),
                event.envelope().destination(),
                event.at(),
                event.actor(),
                status(findings, outcomes.keySet()),
                !outcomes.containsKey(Outcome.SILENT),
                (int) counted.stream().filter(Answer::expected).count(),
                counts,
                counted.stream().map(answer -> NodeOutcome.of(answer.receipt())).toList(),
                findings.fetchFailure(),
                findings.problems(),
                findings.unverified());
    }

    private static int status(Event.Findings findings, Set<Outcome> outcomes) {
        if (findings.fetchFailure() != null) {
            return 502;
        }
        if (!findings.problems().isEmpty()
                || outcomes.contains(Outcome.REJECTED)
                || outcomes.contains(Outcome.FAILED)
                || outcomes.equals(Set.of(Outcome.UNSUPPORTED))) {
            return 409;
        }
        if (outcomes.contains(Outcome.SILENT)) {
            return 504;
        }
        return findings.unmatched() && outcomes.isEmpty() ? 404 : 200;
    }

    /** One node's part in the verdict. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record NodeOutcome(
            String id,
            Outcome outcome,
            @Nullable String revision,
            List<String> keys,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> restart,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Problem> problems,
            long millis) {

        static NodeOutcome of(Receipt receipt) {
            Result result = receipt.result();
            return new NodeOutcome(
                    receipt.node(),
                    result.outcome(),
                    abbreviate(receipt.revision()),
                    result.keys(),
                    result.restart(),
                    result.problems(),
                    receipt.millis());
        }
    }

    /** Shortens commit ids as git does. */
    public static @Nullable String abbreviate(@Nullable String revision) {
        return revision == null ? null : revision.replaceAll("\\b([0-9a-f]{7})[0-9a-f]{33}\\b", "$1");
    }

    /** A receipt, or the silence in place of one. */
    record Answer(Receipt receipt, boolean expected) {

        Outcome outcome() {
            return receipt.result().outcome();
        }
    }
}
