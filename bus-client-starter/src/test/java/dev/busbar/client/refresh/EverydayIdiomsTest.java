package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.busbar.bus.receipt.Outcome;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.management.ObjectName;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Beans written in ways that are common in applications, and awkward for a refresh. */
class EverydayIdiomsTest {

    @Test
    void aBeanThatRegistersItselfIsStillRegisteredAfterAChangeARejectionAndASlowCall() {
        try (Node node = start(List.of(Directory.class, Registered.class, Touchy.class), "text=one")) {
            Map<String, String> entries = node.bean(Directory.class).entries;

            node.commit("text=two");
            assertThat(entries).containsEntry("pay", "two");

            assertThat(node.commit("text=refused").outcome()).isEqualTo(Outcome.REJECTED);
            assertThat(entries).containsEntry("pay", "two");

            CompletableFuture<Void> gate = new CompletableFuture<>();
            Registered old = (Registered) node.target(Registered.class);
            node.bean(Registered.class).later(gate);
            node.commit("text=three");
            assertThat(old.closed).isFalse();
            gate.complete(null);
            await().until(() -> old.closed && "three".equals(entries.get("pay")));
        }
    }

    @Test
    void aRebuiltPoolKeepsItsMetricsAndItsMbean() throws Exception {
        String url = "db.jdbc-url=jdbc:h2:mem:" + UUID.randomUUID();
        try (Node node = start(List.of(Metered.class), url, "db.maximum-pool-size=3")) {
            node.bean(DataSource.class).getConnection().close();

            node.commit(url, "db.maximum-pool-size=4");

            assertThat(node.bean(Metered.class)
                            .meters
                            .get("hikaricp.connections.max")
                            .gauge()
                            .value())
                    .isEqualTo(4);
            assertThat(ManagementFactory.getPlatformMBeanServer()
                            .getAttribute(
                                    new ObjectName("com.zaxxer.hikari:type=PoolConfig (main)"), "MaximumPoolSize"))
                    .isEqualTo(4);
        }
    }

    @Test
    void anExpressionFollowsTheBeanThatItNames() {
        try (Node node = start(List.of(Tiers.class, ByExpression.class), "tier=a", "tiers.limits.a=1")) {
            node.commit("tier=a", "tiers.limits.a=2");
            assertThat(node.bean(ByExpression.class).limit()).isEqualTo(2);

            assertThat(node.commit("tier=b", "tiers.limits.b=3").problems()).isEmpty();
            assertThat(node.bean(ByExpression.class).limit()).isEqualTo(3);
        }
    }

    @Test
    void aBeanThatReadsThroughAWrapperOfTheEnvironmentIsRebuilt() {
        try (Node node = start(List.of(Wrapper.class, Remembering.class), "late=one")) {
            assertThat(node.bean(Remembering.class).value()).isEqualTo("one");

            node.commit("late=two");

            assertThat(node.bean(Remembering.class).value()).isEqualTo("two");
        }
    }

    @Test
    void aRejectionPutsStaticFieldsBack() {
        try (Node node = start(List.of(WithStatics.class), "other.url=old")) {
            assertThat(node.commit("other.url=new", "st.mode=new", "st.size=many")
                            .outcome())
                    .isEqualTo(Outcome.REJECTED);

            assertThat(List.of(WithStatics.mode, WithStatics.address)).containsExactly("default", "old");
        }
    }

    @Test
    void optionalsViewsAndLambdasOfAPropertiesBeanFollowAChange() {
        try (Node node = start(List.of(Routes.class), "size=1", "web.host=old", "web.routes.a=1")) {
            Routes routes = node.bean(Routes.class);

            node.commit("size=2", "web.host=new", "web.routes.a=1");
            assertThat(List.of(routes.size, routes.url, routes.view))
                    .containsExactly(Optional.of(2), "http://new/api", Map.of("a", "1"));

            node.commit("size=2", "web.host=new", "web.routes.b=2");
            assertThat(routes.view).isEqualTo(Map.of("b", "2"));
        }
    }

    @Test
    void aKeyInAConditionalExpressionNeedsARestart() {
        try (Node node = start(List.of(Feature.class), "other=1")) {
            assertThat(node.commit("other=1", "feature.on=true").restart()).containsExactly("feature.on");
        }
    }

    private static Node start(List<Class<?>> beans, String... lines) {
        return Node.start(beans, List.of(Node.file(Node.MAIN, lines)));
    }

    static class Directory {
        final Map<String, String> entries = new ConcurrentHashMap<>();
    }

    @RefreshScope
    static class Registered {
        volatile boolean closed;

        @Autowired
        Directory directory;

        @Value("${text}")
        String text;

        @PostConstruct
        void register() {
            directory.entries.put("pay", text);
        }

        @PreDestroy
        void unregister() {
            directory.entries.remove("pay");
            closed = true;
        }

        CompletableFuture<Void> later(CompletableFuture<Void> work) {
            return work;
        }
    }

    @RefreshScope
    static class Touchy {
        Touchy(@Value("${text}") String text) {
            Assert.isTrue(!text.equals("refused"), "refused");
        }
    }

    @EnableConfigurationProperties
    static class Metered {
        final MeterRegistry meters = new SimpleMeterRegistry();

        @Bean
        @RefreshScope
        @ConfigurationProperties("db")
        HikariDataSource pool() {
            HikariDataSource pool = new HikariDataSource();
            pool.setPoolName("main");
            pool.setRegisterMbeans(true);
            pool.setMetricRegistry(meters);
            return pool;
        }
    }

    @Component("tiers")
    @EnableConfigurationProperties
    @ConfigurationProperties("tiers")
    public static class Tiers {
        private final Map<String, Integer> limits = new HashMap<>();

        public Map<String, Integer> getLimits() {
            return limits;
        }
    }

    @RefreshScope
    static class ByExpression {
        @Value("#{@tiers.limits['${tier}']}")
        int limit;

        int limit() {
            return limit;
        }
    }

    static class Wrapper {
        @Autowired
        Environment environment;
    }

    @RefreshScope
    static class Remembering {
        @Autowired
        Wrapper settings;

        private String value;

        String value() {
            value = value == null ? settings.environment.getProperty("late") : value;
            return value;
        }
    }

    @EnableConfigurationProperties
    @ConfigurationProperties("st")
    public static class WithStatics {
        static String mode = "default";
        static String address;

        public void setMode(String value) {
            mode = value;
        }

        public void setSize(int size) {}

        @Value("${other.url}")
        public void setOtherUrl(String url) {
            address = url;
        }
    }

    @EnableConfigurationProperties
    @ConfigurationProperties("web")
    public static class Routes {
        private String host;
        private final Map<String, String> routes = new HashMap<>();
        final Map<String, String> view = Collections.unmodifiableMap(routes);
        final Supplier<String> base = () -> "http://" + host;
        String url;

        @Value("${size}")
        Optional<Integer> size;

        @PostConstruct
        void derive() {
            url = base.get() + "/api";
        }

        public void setHost(String host) {
            this.host = host;
        }

        public Map<String, String> getRoutes() {
            return routes;
        }
    }

    static class Feature {
        @Bean
        @ConditionalOnExpression("${feature.on:false}")
        String optional() {
            return "on";
        }
    }
}
