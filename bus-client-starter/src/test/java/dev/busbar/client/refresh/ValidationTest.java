package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import jakarta.annotation.PostConstruct;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.cloud.context.properties.ConfigurationPropertiesRebinder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.convert.converter.Converter;
import org.springframework.util.Assert;

class ValidationTest {

    @Test
    void aRejectionListsEveryBadKeyWithItsReasonFileAndLineButNoValue() {
        try (Node node = Node.start(Shop.class)) {
            Result result = node.commit(
                    "shop.maxItems=101",
                    "shop.courier.timeout=s3cret",
                    "shop.prices.tea=s3cret",
                    "shop.sizes[0]=s3cret",
                    "shop.sizes[1]=1",
                    "shop.sizes[2]=s3cret",
                    "greeter.times=s3cret",
                    "limits.low=s3cret",
                    "logging.level.shop=s3cret");

            assertThat(result.outcome()).isEqualTo(Outcome.REJECTED);
            assertThat(result.problems())
                    .map(Problem::toString)
                    .containsExactlyInAnyOrder(
                            "shop.max-items: violates the constraint Max (Config Server shop.yml:1)",
                            "shop.courier.timeout: cannot be converted to Duration (Config Server shop.yml:2)",
                            "shop.prices.tea: cannot be converted to Integer (Config Server shop.yml:3)",
                            "shop.sizes[0]: cannot be converted to Integer (Config Server shop.yml:4)",
                            "shop.sizes[2]: cannot be converted to Integer (Config Server shop.yml:6)",
                            "greeter.times: cannot be converted to int (Config Server shop.yml:7)",
                            "limits.low: cannot be converted to int (Config Server shop.yml:8)",
                            "logging.level.shop: cannot be converted to LogLevel (Config Server shop.yml:9)");
        }
    }

    @Test
    void oneBadKeyLeavesEveryOldValueInPlaceAndTheNodeHealthy() {
        try (Node node = Node.start(Shop.class, "shop.name=old", "shop.prices.tea=1", "greeter.text=old")) {
            Object greeter = node.target(Shop.Greeter.class);

            node.commit(
                    "shop.name=new",
                    "shop.prices.tea=2",
                    "shop.courier.timeout=9s",
                    "greeter.text=new",
                    "limits.high=5",
                    "shop.max-items=many");

            Shop.Settings settings = node.bean(Shop.Settings.class);
            assertThat(node.property("shop.name")).isEqualTo("old");
            assertThat(settings.getName()).isEqualTo("old");
            assertThat(settings.getPrices()).isEqualTo(Map.of("tea", 1));
            assertThat(settings.getCourier().getTimeout()).hasSeconds(1);
            assertThat(node.bean(Shop.Till.class).limits.get().high()).isZero();
            assertThat(node.target(Shop.Greeter.class)).isSameAs(greeter);
            assertThat(node.events).isEmpty();
            assertThat(node.bean(SafeRefreshScope.class).getErrors()).isEmpty();
            assertThat(node.bean(ConfigurationPropertiesRebinder.class).getErrors())
                    .isEmpty();
        }
    }

    @Test
    void aConstructorThatThrowsTakesTheNodeBackToTheOldConfig() {
        try (Node node = Node.start(Shop.class, "shop.name=old", "shop.prices.tea=1", "greeter.text=old")) {
            Object pricer = node.target(Shop.Pricer.class);

            Result result =
                    node.commit("shop.name=new", "shop.prices.tea=2", "greeter.text=boom-s3cret", "limits.high=5");

            assertThat(result.outcome()).isEqualTo(Outcome.REJECTED);
            assertThat(result.problems())
                    .singleElement()
                    .satisfies(problem -> assertThat(problem.toString())
                            .startsWith("greeter.text: bean '")
                            .endsWith("threw java.lang.IllegalArgumentException (Config Server shop.yml:3)")
                            .doesNotContain("s3cret"));
            assertThat(node.property("shop.name")).isEqualTo("old");
            assertThat(node.bean(Shop.Settings.class).sign()).isEqualTo("OLD");
            assertThat(node.bean(Shop.Settings.class).getPrices()).isEqualTo(Map.of("tea", 1));
            assertThat(node.bean(Shop.Till.class).limits.get().high()).isZero();
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("old");
            assertThat(node.target(Shop.Pricer.class)).isSameAs(pricer);
            assertThat(node.bean(SafeRefreshScope.class).getErrors()).isEmpty();
            assertThat(node.events).isEmpty();

            assertThat(node.commit("shop.name=new").outcome()).isEqualTo(Outcome.APPLIED);
            assertThat(node.bean(Shop.Settings.class).sign()).isEqualTo("NEW");
        }
    }

    @Test
    void aRecordWhoseConstructorRefusesTheValuesRejectsThem() {
        try (Node node = Node.start(Shop.class)) {
            assertThat(node.commit("limits.low=9", "limits.high=2").problems())
                    .containsExactly(
                            new Problem("limits", "binding to Limits threw java.lang.IllegalArgumentException", null));
        }
    }

    @Test
    void aGapInAListAndACircularPlaceholderAreRejected() {
        try (Node node = Node.start(Shop.class)) {
            assertThat(node.commit("shop.sizes[1]=1", "shop.name=${a}", "a=${shop.name}")
                            .problems())
                    .extracting(Problem::key, Problem::reason)
                    .containsExactlyInAnyOrder(
                            tuple("shop.sizes[1]", "follows a gap in its list"),
                            tuple("shop.name", "has a placeholder that cannot be resolved"));
        }
    }

    @Test
    void beansThatNobodyHasUsedYetAreValidatedToo() {
        try (Node node = Node.start(
                List.of(Unused.class, UnusedSettings.class),
                List.of(Node.file(Node.MAIN, "unused.host=a", "unused.port=1")),
                "--spring.main.lazy-initialization=true")) {
            assertThat(node.commit("unused.port=x", "unused.weights={a:", "later.count=x")
                            .problems())
                    .extracting(Problem::key, Problem::reason)
                    .containsExactlyInAnyOrder(
                            tuple("unused.host", "is required"),
                            tuple("unused.port", "cannot be converted to int"),
                            tuple("unused.weights", "is not a valid expression"),
                            tuple("later.count", "cannot be converted to int"));
        }
    }

    @Test
    void anApplicationsCheckSeesTheCandidateAndCanRejectIt() {
        try (Node node =
                Node.start(List.of(Shop.class, Checks.class), List.of(Node.file(Node.MAIN, "shop.max-items=5")))) {
            assertThat(node.commit("shop.name=new", "shop.maxItems=13").problems())
                    .containsExactly(new Problem("shop.max-items", "is unlucky", "Config Server shop.yml:2"));
            assertThat(node.commit("shop.max-items=5", "crash=s3cret").problems())
                    .containsExactly(Problem.of("a ConfigCheck threw java.lang.IllegalStateException"));
            assertThat(node.bean(Shop.Settings.class).getMaxItems()).isEqualTo(5);
            assertThat(node.commit("shop.max-items=14").outcome()).isEqualTo(Outcome.APPLIED);
        }
    }

    @Test
    void bindingFollowsTheBeansOwnRulesAndConverters() {
        try (Node node = Node.start(Strict.class)) {
            assertThat(node.commit("strict.colour=red", "strict.typo=1", "strict.level=-1")
                            .problems())
                    .extracting(Problem::key, Problem::reason)
                    .containsExactlyInAnyOrder(
                            tuple("strict.typo", "is not a known property"),
                            tuple("strict.level", "its setter threw java.lang.IllegalArgumentException"));

            node.commit("strict.colour=red");

            assertThat(node.bean(StrictSettings.class).colour).isEqualTo(new Colour("red", 3));
        }
    }

    @Test
    void whatASetterOrAnInitCallbackPublishedElsewhereIsTakenBack() {
        try (Node node = Node.start(Strict.class, "strict.level=1")) {
            Result result = node.commit("strict.level=99");

            assertThat(result.problems()).extracting(Problem::key).containsExactly("strict.level");
            assertThat(node.bean(StrictSettings.class).level).isOne();
            assertThat(node.bean(StrictSettings.class).elsewhere).isEqualTo(new Elsewhere(List.of(1), List.of(1)));
        }
    }

    @RefreshScope
    static class Unused {
        @Value("${unused.host}")
        String host;

        @Value("#{${unused.weights:{:}}}")
        Map<String, Integer> weights;

        Unused(@Value("${unused.port}") int port) {}
    }

    @RefreshScope
    @ConfigurationProperties("later")
    static class UnusedSettings {
        public void setCount(int count) {}
    }

    static class Checks {
        @Bean
        ConfigCheck luck() {
            return (candidate, changed) -> {
                if (changed.contains("crash")) {
                    throw new IllegalStateException(candidate.getProperty("crash"));
                }
                return Binder.get(candidate)
                                        .bind("shop", Shop.Settings.class)
                                        .get()
                                        .getMaxItems()
                                == 13
                        ? List.of(new Problem("shop.max-items", "is unlucky", null))
                        : List.of();
            };
        }
    }

    record Colour(String name, int length) {}

    record Elsewhere(List<Integer> set, List<Integer> initialized) {}

    @EnableConfigurationProperties(StrictSettings.class)
    static class Strict {
        @Bean
        @ConfigurationPropertiesBinding
        static Converter<String, Colour> colours() {
            return text -> new Colour(text, text.length());
        }
    }

    @ConfigurationProperties(prefix = "strict", ignoreUnknownFields = false)
    static class StrictSettings {
        final Elsewhere elsewhere = new Elsewhere(Arrays.asList(0), Arrays.asList(0));
        Colour colour;
        int level;

        public void setColour(Colour colour) {
            this.colour = colour;
        }

        public void setLevel(int level) {
            Assert.isTrue(level >= 0, "negative");
            this.level = level;
            elsewhere.set().set(0, level);
        }

        @PostConstruct
        void publish() {
            elsewhere.initialized().set(0, level);
            Assert.state(level < 10, "too high");
        }
    }
}
