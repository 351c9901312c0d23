package dev.busbar.bus.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;

class BusMessageTest {

    private static final Envelope ENVELOPE = new Envelope("PingEvent", "1", "orders:8080:a", "billing:**");

    @Test
    void theEnvelopeSurvivesAPayloadThatUsesItsNames() {
        BusMessage message = BusMessage.of(ENVELOPE, Map.of("id", "other", "nested", Map.of("type", "inner")));

        assertThat(BusMessage.read(message.json()).envelope()).isEqualTo(ENVELOPE);
    }

    @Test
    void aMessageWithoutADestinationIsForEveryone() {
        assertThat(read("{\"type\": \"PingEvent\", \"id\": \"1\", \"destinationService\": null}")
                        .envelope()
                        .destination())
                .isEqualTo("**");
    }

    @Test
    void anAbsentListIsEmptyAndAnUnknownFieldIsIgnored() {
        Result result = read("{\"type\": \"T\", \"id\": \"1\", \"outcome\": \"applied\", \"newer\": 1}")
                .payload(Result.class);

        assertThat(result).isEqualTo(Result.of(Outcome.APPLIED));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "{}",
                "{\"type\": 1, \"id\": \"1\"}",
                "{\"type\": \"T\", \"id\": \"1\"",
                "not json"
            })
    void aMalformedMessageIsRefused(String json) {
        assertThatThrownBy(() -> read(json)).isInstanceOfAny(IllegalArgumentException.class, JacksonException.class);
    }

    @Test
    void aMessageThatIsTooLargeOrTooDeepIsRefused() {
        assertThatThrownBy(() -> BusMessage.of(ENVELOPE, Map.of("text", "x".repeat(BusMessage.MAX_BYTES))))
                .hasMessageContaining("at most 1048576 bytes");
        assertThatThrownBy(() ->
                        read("{\"type\": \"T\", \"id\": \"1\", \"a\": " + "[".repeat(101) + "]".repeat(101) + "}"))
                .hasMessageContaining("nesting depth");
    }

    private static BusMessage read(String json) {
        return BusMessage.read(json.getBytes(UTF_8));
    }
}
