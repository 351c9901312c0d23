package dev.busbar.server.verdict;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.StringUtils;

class VerdictTest {

    @ParameterizedTest
    @CsvSource({
        "unfetched held, REJECTED SILENT, 502",
        "held, APPLIED SILENT, 409",
        "'', REJECTED SILENT, 409",
        "'', FAILED APPLIED, 409",
        "'', UNSUPPORTED UNSUPPORTED, 409",
        "'', UNSUPPORTED SILENT, 504",
        "'', UNSUPPORTED APPLIED, 200",
        "'', APPLIED UNCHANGED, 200",
        "unmatched, '', 404",
        "unmatched, ACKED, 200",
        "'', '', 200",
    })
    void theFirstStatusThatFitsWins(String findings, String outcomes, int status) {
        Event event = event(new Event.Findings(
                findings.contains("unfetched") ? "down" : null,
                findings.contains("held") ? List.of(Problem.of("broken")) : List.of(),
                List.of(),
                findings.contains("unmatched")));
        List<Verdict.Answer> answers = Arrays.stream(StringUtils.tokenizeToStringArray(outcomes, " "))
                .map(Outcome::valueOf)
                .map(outcome -> answer(outcome, outcome != Outcome.ACKED))
                .toList();

        assertThat(Verdict.of(event, answers).status()).isEqualTo(status);
    }

    @Test
    void aReceiptFromTheBusCannotSpoilARefresh() {
        Verdict verdict = Verdict.of(
                event(Event.Findings.NONE), List.of(answer(Outcome.APPLIED, true), answer(Outcome.REJECTED, false)));

        assertThat(verdict.counts()).isEqualTo(Map.of("applied", 1L));
    }

    private static Event event(Event.Findings findings) {
        return new Event(Envelope.of(StockTypes.REFRESH, "server", "**"), Instant.EPOCH, "admin", findings);
    }

    private static Verdict.Answer answer(Outcome outcome, boolean expected) {
        return new Verdict.Answer(new Receipt("event", "node", Result.of(outcome), null, 0), expected);
    }
}
