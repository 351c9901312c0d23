package dev.busbar.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;

class EffectiveDigestTest {

    @Test
    void aValueThatIsOverriddenDoesNotCount() {
        assertThat(digest("orders.yml", Map.of("a", 1), "application.yml", Map.of("a", 2)))
                .isEqualTo(digest("orders.yml", Map.of("a", 1), "application.yml", Map.of("a", 3)));
    }

    @Test
    void anOverrideThatShortensAListCounts() {
        Map<String, Object> list = new TreeMap<>(Map.of("a[0]", "x", "a[1]", "y"));

        assertThat(digest("orders.yml", Map.of("a[0]", "x"), "application.yml", list))
                .isNotEqualTo(digest("orders.yml", Map.of(), "application.yml", list));
    }

    @Test
    void aValueThatAClientMovesToTheFrontCountsEvenIfTheServerListsItSecond() {
        assertThat(digest("orders.yml", Map.of("a", 1), "shared-prod.yml", Map.of("a", 2)))
                .isNotEqualTo(digest("orders.yml", Map.of("a", 1), "shared-prod.yml", Map.of("a", 3)));
    }

    private static String digest(
            String firstName, Map<String, Object> first, String secondName, Map<String, Object> second) {
        return EffectiveDigest.of(
                List.of(new MapPropertySource(firstName, first), new MapPropertySource(secondName, second)),
                List.of("prod"));
    }
}
