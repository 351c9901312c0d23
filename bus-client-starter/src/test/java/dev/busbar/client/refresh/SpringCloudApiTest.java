package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.jmx.JmxAutoConfiguration;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.environment.EnvironmentManager;
import org.springframework.cloud.context.properties.ConfigurationPropertiesRebinder;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;

class SpringCloudApiTest {

    @Test
    void refreshAllAndRefreshByNameReplaceInstancesAndSaySo() {
        try (Node node = Node.start(Shop.class)) {
            RefreshScope scope = node.bean(RefreshScope.class);
            Object greeter = node.target(Shop.Greeter.class);
            Object pricer = node.target(Shop.Pricer.class);

            assertThat(scope.refresh(Shop.Greeter.class.getName())).isTrue();
            assertThat(scope.refresh("unknown")).isFalse();
            assertThat(node.target(Shop.Greeter.class)).isNotSameAs(greeter);
            assertThat(node.target(Shop.Pricer.class)).isSameAs(pricer);

            scope.refreshAll();
            assertThat(node.target(Shop.Pricer.class)).isNotSameAs(pricer);
            assertThat(node.events)
                    .map(event -> ((RefreshScopeRefreshedEvent) event).getName())
                    .containsExactly(
                            "scopedTarget." + Shop.Greeter.class.getName(), RefreshScopeRefreshedEvent.DEFAULT_NAME);
        }
    }

    @Test
    void refreshAllAndRebindKeepWhatWorksWhenTheEnvironmentIsBad() {
        try (Node node = Node.start(Shop.class)) {
            Map<String, Object> edited =
                    new HashMap<>(Map.of("greeter.times", "x", "shop.name", "new", "shop.max-items", "s3cret"));
            node.context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("edited", edited));
            ConfigurationPropertiesRebinder rebinder = node.bean(ConfigurationPropertiesRebinder.class);

            node.bean(RefreshScope.class).refreshAll();
            assertThatThrownBy(rebinder::rebind)
                    .hasMessageContaining("shop.max-items")
                    .hasMessageNotContaining("s3cret");
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hello");
            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo("default");

            edited.remove("shop.max-items");
            assertThat(rebinder.rebind(Shop.Settings.class)).isTrue();
            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo("new");
        }
    }

    @Test
    void theEnvironmentManagerChangesBeansAndABadValueIsTakenBack() {
        try (Node node = Node.start(
                List.of(Shop.class, EnvironmentManager.class),
                List.of(Node.file(Node.MAIN, "greeter.times=${shop.max-items:1}")))) {
            EnvironmentManager manager = node.bean(EnvironmentManager.class);

            manager.setProperty("shop.max-items", "2");
            manager.setProperty("logging.level.managed", "debug");
            assertThatThrownBy(() -> manager.setProperty("shop.max-items", "101"))
                    .hasMessageContaining("violates the constraint Max");

            assertThat(node.property("shop.max-items")).isEqualTo("2");
            assertThat(node.bean(Shop.Settings.class).getMaxItems()).isEqualTo(2);
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hellohello");
            assertThat(node.bean(LoggingSystem.class)
                            .getLoggerConfiguration("managed")
                            .getConfiguredLevel())
                    .isEqualTo(LogLevel.DEBUG);
            assertThat(node.apply(node.sources(), false).outcome()).isEqualTo(Outcome.UNCHANGED);

            manager.reset();
            assertThat(node.bean(Shop.Settings.class).getMaxItems()).isEqualTo(10);
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hello");
        }
    }

    @Test
    void aSystemPropertyCountsAsAChangeOnlyIfABeanReadsIt() {
        try (Node node = Node.start(Shop.class)) {
            System.setProperty("unread", "1");
            assertThat(node.apply(node.sources(), false).outcome()).isEqualTo(Outcome.UNCHANGED);

            System.setProperty("greeter.text", "system");
            assertThat(node.apply(node.sources(), false).keys()).containsExactly("greeter.text");
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("system");
        } finally {
            System.clearProperty("unread");
            System.clearProperty("greeter.text");
        }
    }

    @Test
    void aListenerSeesTheNewValuesAndOneThatThrowsIsReportedAsAFailure() {
        try (Node node = Node.start(Shop.class)) {
            List<String> seen = new ArrayList<>();
            node.context.addApplicationListener(event -> {
                if (event instanceof EnvironmentChangeEvent) {
                    seen.add(node.bean(Shop.Settings.class).getName());
                    throw new IllegalStateException("s3cret");
                }
            });

            Result result = node.commit("shop.name=new");

            assertThat(seen).containsExactly("new");
            assertThat(result)
                    .isEqualTo(new Result(
                            Outcome.FAILED,
                            List.of("shop.name"),
                            List.of(),
                            List.of(Problem.of("a listener threw java.lang.IllegalStateException"))));
            assertThat(node.events).hasSize(2);
        }
    }

    @Test
    void lazyBeansTakeChangesFromBeforeAndAfterTheirCreation() {
        try (Node node = Node.start(
                List.of(Shop.class), List.of(Node.file(Node.MAIN)), "--spring.main.lazy-initialization=true")) {
            assertThat(node.commit("shop.max-items=101").outcome()).isEqualTo(Outcome.REJECTED);
            assertThat(node.commit("shop.name=first", "till.currency=USD").restart())
                    .isEmpty();
            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo("first");
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("hello");
            assertThat(node.bean(Shop.Till.class).currency).isEqualTo("USD");

            assertThat(node.commit("greeter.text=second", "limits.high=2").restart())
                    .containsExactly("till.currency");
            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo("default");
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("second");
            assertThat(node.bean(Shop.Till.class).limits.get().high()).isEqualTo(2);
        }
    }

    @Test
    void aLazyBeanCreatedInTheMiddleOfARefreshEndsUpWithTheNewValues() {
        try (Node node = Node.start(
                List.of(Shop.class, Interloper.class),
                List.of(Node.file(Node.MAIN)),
                "--spring.main.lazy-initialization=true")) {
            node.commit("shop.prices.tea=1", "greeter.text=new");

            assertThat(node.bean(Shop.Pricer.class).prices()).containsOnlyKeys("tea");
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("new");
        }
    }

    @Test
    void aBootstrapParentContextChangesNothing() {
        try (Node node = Node.start(
                List.of(Shop.class),
                List.of(Node.file(Node.MAIN)),
                "--spring.cloud.bootstrap.enabled=true",
                "--spring.cloud.bootstrap.name=refresh-bootstrap",
                "--spring.cloud.config.enabled=false")) {
            assertThat(node.context.getParent()).isNotNull();

            assertThat(node.commit("shop.max-items=3", "greeter.text=new").keys())
                    .containsExactly("greeter.text", "shop.max-items");

            assertThat(node.bean(Shop.Settings.class).getName()).isEqualTo("from-bootstrap");
            assertThat(node.bean(Shop.Settings.class).getMaxItems()).isEqualTo(3);
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("new");
            assertThat(node.apply(node.sources(), true).outcome()).isEqualTo(Outcome.APPLIED);
        }
    }

    @Test
    void theScopeAndTheRebinderCanBeCalledThroughJmx() throws JMException {
        try (Node node =
                Node.start(List.of(Shop.class, JmxAutoConfiguration.class), List.of(), "--spring.jmx.enabled=true")) {
            MBeanServer server = node.bean(MBeanServer.class);
            Object greeter = node.target(Shop.Greeter.class);
            ObjectName scope = server.queryNames(new ObjectName("*:name=refreshScope,*"), null)
                    .iterator()
                    .next();
            ObjectName rebinder = server.queryNames(new ObjectName("*:name=configurationPropertiesRebinder,*"), null)
                    .iterator()
                    .next();

            server.invoke(scope, "refreshAll", null, null);
            server.invoke(rebinder, "rebind", null, null);

            assertThat(node.target(Shop.Greeter.class)).isNotSameAs(greeter);
        }
    }

    @Test
    void anApplicationsOwnScopeIsStillRefreshed() {
        try (Node node = Node.start(List.of(Shop.class, OwnScope.class), List.of(Node.file(Node.MAIN)))) {
            assertThat(node.commit("greeter.text=new").restart()).isEmpty();

            assertThat(node.bean(RefreshScope.class)).isExactlyInstanceOf(RefreshScope.class);
            assertThat(node.bean(Shop.Greeter.class).greet()).isEqualTo("new");
        }
    }

    @Test
    void theEngineBacksOffWhenRefreshIsDisabled() {
        try (Node node = Node.start(List.of(), List.of(), "--spring.cloud.refresh.enabled=false")) {
            assertThat(node.context.getBeansOfType(ConfigApplier.class)).isEmpty();
            assertThat(node.context.getBeansOfType(RefreshScope.class)).isEmpty();
        }
    }

    static class Interloper {
        @Bean
        ConfigCheck usesBeansOnAnotherThread(Shop.Pricer pricer, Shop.Greeter greeter) {
            return (candidate, keys) -> CompletableFuture.supplyAsync(() -> {
                        pricer.prices();
                        greeter.greet();
                        return List.<Problem>of();
                    })
                    .join();
        }
    }

    static class OwnScope {
        @Bean
        static RefreshScope ownScope() {
            return new RefreshScope();
        }
    }
}
