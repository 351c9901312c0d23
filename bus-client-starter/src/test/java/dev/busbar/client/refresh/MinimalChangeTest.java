package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.env.ConfigTreePropertySource;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class MinimalChangeTest {

    @Test
    void aChangeReachesTheBeansAndPublishesBothEventsInOrder() {
        try (Node node = Node.start(Shop.class, "shop.name=old", "greeter.text=old")) {
            Result result = node.commit("shop.name=new", "greeter.text=new");

            assertThat(result)
                    .isEqualTo(new Result(Outcome.APPLIED, List.of("greeter.text", "shop.name"), List.of(), List.of()));
            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo("new");
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("new");
            assertThat(node.events)
                    .satisfiesExactly(
                            first -> assertThat(((EnvironmentChangeEvent) first).getKeys())
                                    .containsExactly("greeter.text", "shop.name"),
                            second -> assertThat(((RefreshScopeRefreshedEvent) second).getName())
                                    .isEqualTo(RefreshScopeRefreshedEvent.DEFAULT_NAME));
        }
    }

    @Test
    void anEmptyDiffDoesNothing() {
        String[] lines = {
            "shop.name=${random.uuid}", "greeter.text=${user.dir}", "other=${nowhere}", "config.client.version=1"
        };
        try (Node node = Node.start(Shop.class, lines)) {
            Object greeter = node.target(Shop.Greeter.class);
            String name = node.bean(Shop.Settings.class).getName();
            lines[3] = "config.client.version=2";

            assertThat(node.commit(lines)).isEqualTo(Result.of(Outcome.UNCHANGED));

            assertThat(node.target(Shop.Greeter.class)).isSameAs(greeter);
            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo(name);
            assertThat(node.events).isEmpty();
            assertThat(node.property("config.client.version")).isEqualTo("2");
        }
    }

    @Test
    void aRandomValueSurvivesAChangeToItsNeighbour() {
        try (Node node = Node.start(Shop.class, "shop.name=${brand}-${random.uuid}", "brand=a")) {
            String name = node.bean(Shop.Settings.class).getName();

            node.commit("shop.name=${brand}-${random.uuid}", "brand=a", "shop.max-items=3");
            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo(name);

            node.commit("shop.name=${brand}-${random.uuid}", "brand=b");
            assertThat(node.bean(Shop.Settings.class).getName()).startsWith("b-");
        }
    }

    @Test
    void onlyBeansThatReadAChangedKeyOrDependOnAChangedBeanAreRebuilt() {
        try (Node node = Node.start(Shop.class)) {
            Object greeter = node.target(Shop.Greeter.class);
            node.commit("shop.prices.tea=2");
            assertThat(node.bean(Shop.Pricer.class).prices()).isEqualTo(Map.of("tea", 2));
            assertThat(node.target(Shop.Greeter.class)).isSameAs(greeter);

            Object pricer = node.target(Shop.Pricer.class);
            node.commit("shop.prices.tea=2", "greeter.times=2", "shop.not-a-property=1");
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hellohello");
            assertThat(node.target(Shop.Pricer.class)).isSameAs(pricer);
        }
    }

    @Test
    void aChangeTravelsThroughRelaxedNamesAndChainsOfPlaceholders() {
        try (Node node =
                Node.start(Shop.class, "shop.max_items=${a}", "greeter.Times=${a}", "a=${base-count}", "baseCount=1")) {
            Result result = node.commit("shop.max_items=${a}", "greeter.Times=${a}", "a=${base-count}", "baseCount=2");

            assertThat(result.keys()).containsExactly("a", "baseCount", "greeter.Times", "shop.max_items");
            assertThat(node.bean(Shop.Settings.class).getMaxItems()).isEqualTo(2);
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hellohello");
        }
    }

    @Test
    void deletedKeysMapEntriesListItemsAndFilesGoAway() {
        PropertySource<?> prod = Node.file("shop-prod.yml", "greeter.text=prod", "shop.courier.timeout=5s");
        PropertySource<?> main = Node.file(
                Node.MAIN,
                "shop.name=old",
                "shop.prices.tea=1",
                "shop.prices.jam=2",
                "shop.sizes[0]=1",
                "shop.sizes[1]=2");
        try (Node node = Node.start(List.of(Shop.class), List.of(prod, main))) {
            node.commit("shop.prices.tea=1", "shop.sizes[0]=1");

            Shop.Settings settings = node.bean(Shop.Settings.class);
            assertThat(settings.getName()).isEqualTo("default");
            assertThat(settings.getPrices()).containsOnlyKeys("tea");
            assertThat(settings.getSizes()).containsExactly(1);
            assertThat(settings.getCourier().getTimeout()).hasSeconds(1);
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hello");
            assertThat(node.context.getEnvironment().getPropertySources().contains(prod.getName()))
                    .isFalse();
        }
    }

    @Test
    void aShorterListInAHigherFileReplacesTheWholeList() {
        PropertySource<?> main = Node.file(Node.MAIN, "shop.sizes[0]=1", "shop.sizes[1]=2");
        try (Node node = Node.start(List.of(Shop.class), List.of(main))) {
            node.commit(List.of(Node.file("shop-prod.yml", "shop.sizes[0]=1"), main));

            assertThat(node.bean(Shop.Settings.class).getSizes()).containsExactly(1);
        }
    }

    @Test
    void aMapKeyThatDiffersFromAnotherOnlyInCaseIsItsOwnEntry() {
        try (Node node = Node.start(Shop.class, "shop.prices.Tea=1")) {
            node.commit("shop.prices.Tea=1", "shop.prices.tea=1");

            assertThat(node.bean(Shop.Settings.class).getPrices()).containsOnlyKeys("Tea", "tea");
        }
    }

    @Test
    void commandLineAndEnvironmentOverridesStillWin() {
        PropertySource<?> variables =
                new SystemEnvironmentPropertySource("test-systemEnvironment", Map.of("SHOP_MAXITEMS", "7"));
        try (Node node = Node.start(
                List.of(Shop.class),
                List.of(variables, Node.file(Node.MAIN, "shop.max-items=1")),
                "--shop.name=flag")) {
            assertThat(node.commit("shop.name=new", "shop.max-items=oops").outcome())
                    .isEqualTo(Outcome.UNCHANGED);
            assertThat(node.commit("shop.name=newer", "shop.max-items=9", "shop.sizes=1")
                            .keys())
                    .containsExactly("shop.sizes");

            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo("flag");
            assertThat(node.bean(Shop.Settings.class).getMaxItems()).isEqualTo(7);
        }
    }

    @Test
    void forceRebuildsEverything() {
        try (Node node = Node.start(Shop.class)) {
            Object greeter = node.target(Shop.Greeter.class);
            Object pricer = node.target(Shop.Pricer.class);

            assertThat(node.apply(node.sources(), true)).isEqualTo(Result.of(Outcome.APPLIED));

            assertThat(node.target(Shop.Greeter.class)).isNotSameAs(greeter);
            assertThat(node.target(Shop.Pricer.class)).isNotSameAs(pricer);
            assertThat(node.events).hasSize(2);
        }
    }

    @Test
    void readsAreFollowedHoweverABeanMakesThem() {
        try (Node node = Node.start(List.of(Shop.class, Readers.class), List.of(Node.file(Node.MAIN)))) {
            Map<String, Text> readers = new HashMap<>(node.context.getBeansOfType(Text.class));
            readers.keySet().removeIf(name -> name.startsWith("scopedTarget."));
            readers.values().forEach(Text::text);

            node.commit("shop.name=7", "greeter.text=7", "plain=7", "bound.a=7", "limits.high=7");

            assertThat(readers)
                    .hasSize(10)
                    .allSatisfy(
                            (name, reader) -> assertThat(reader.text()).as(name).isEqualTo("7"));
        }
    }

    @Test
    void aBeanThatOnlyReadTheEnvironmentWhenCreatedSurvivesOtherChanges() {
        try (Node node = Node.start(List.of(Shop.class, Readers.class), List.of(Node.file(Node.MAIN)))) {
            List<Object> before =
                    List.of(node.context.getBean("scopedTarget.plain"), node.context.getBean("scopedTarget.bound"));

            node.commit("shop.name=7");

            assertThat(List.of(node.context.getBean("scopedTarget.plain"), node.context.getBean("scopedTarget.bound")))
                    .isEqualTo(before);
        }
    }

    @Test
    void aConfigTreeIsComparedByContent(@TempDir Path tree) throws IOException {
        Files.writeString(tree.resolve("greeter.text"), "old");
        try (Node node =
                Node.start(List.of(Shop.class), List.of(new ConfigTreePropertySource("configserver:tree", tree)))) {
            assertThat(node.commit(List.of(new ConfigTreePropertySource("configserver:tree", tree)))
                            .outcome())
                    .isEqualTo(Outcome.UNCHANGED);

            Files.writeString(tree.resolve("greeter.text"), "new");
            node.commit(List.of(new ConfigTreePropertySource("configserver:tree", tree)));

            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("new");
        }
    }

    @Test
    void aNewSourceThatCannotListItsKeysMayHaveChangedAnything() {
        try (Node node = Node.start(Shop.class)) {
            node.commit(List.of(new PropertySource<Object>("vault") {
                @Override
                public Object getProperty(String name) {
                    return name.equals("greeter.text") ? "hidden" : null;
                }
            }));

            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hidden");
        }
    }

    interface Text {
        String text();
    }

    record Middle(Shop.Settings settings) {}

    static class Caching implements Text {
        private final Environment environment;
        private String text;

        Caching(Environment environment) {
            this.environment = environment;
        }

        @Override
        public String text() {
            text = text != null ? text : environment.getProperty("plain", "");
            return text;
        }
    }

    static class Holder {
        @Autowired
        Shop.Settings settings;

        @Bean
        @RefreshScope
        Text fromField() {
            return Readers.fixed(settings.getName());
        }
    }

    @Import({Middle.class, Holder.class})
    static class Readers {
        static Text fixed(Object value) {
            return () -> String.valueOf(value);
        }

        @Bean
        @RefreshScope
        Text plain(Environment environment) {
            return fixed(environment.getProperty("plain"));
        }

        @Bean
        @RefreshScope
        Text bound(Environment environment) {
            return fixed(Binder.get(environment)
                    .bind("bound", Bindable.mapOf(String.class, String.class))
                    .orElse(Map.of())
                    .get("a"));
        }

        @Bean
        @RefreshScope
        Text listing(ConfigurableEnvironment environment) {
            Map<String, Object> all = new HashMap<>();
            for (PropertySource<?> source : environment.getPropertySources()) {
                if (source instanceof EnumerablePropertySource<?> listed) {
                    Arrays.stream(listed.getPropertyNames()).forEach(key -> all.put(key, source.getProperty(key)));
                }
            }
            return fixed(all.get("plain"));
        }

        @Bean
        @RefreshScope
        Text caching(Environment environment) {
            return new Caching(environment);
        }

        @Bean
        @RefreshScope
        Text throughSingleton(Middle middle) {
            return fixed(middle.settings().getName());
        }

        @Bean
        @RefreshScope
        Text throughScoped(Shop.Greeter greeter) {
            return fixed(greeter.greet());
        }

        @Bean
        @RefreshScope
        Text provided(ObjectProvider<Shop.Settings> settings) {
            return fixed(settings.getObject().getName());
        }

        @Bean
        @RefreshScope
        Text lookedUp(ApplicationContext context) {
            return fixed(context.getBean(Shop.Settings.class).getName());
        }

        @Bean
        @RefreshScope
        Text live(Live<Shop.Limits> limits) {
            return fixed(limits.get().high());
        }
    }
}
