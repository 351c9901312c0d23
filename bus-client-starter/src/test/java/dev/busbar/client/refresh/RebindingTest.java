package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.task.TaskExecutionProperties;
import org.springframework.boot.context.properties.BoundConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.validation.beanvalidation.MethodValidationPostProcessor;

class RebindingTest {

    @Test
    void valuesThatABeanMethodSetStayAndComeBackWhenTheirOverrideIsDeleted() {
        try (Node node = Node.start(InCode.class, "shop.name=config", "shop.prices.tea=5")) {
            Shop.Settings settings = node.bean(Shop.Settings.class);

            node.commit("shop.prices.jam=2");

            assertThat(settings.getName()).isEqualTo("code");
            assertThat(settings.getMaxItems()).isEqualTo(42);
            assertThat(settings.getPrices()).isEqualTo(Map.of("tea", 1, "jam", 2));
            assertThat(node.bean(InCode.class).calls).isOne();
        }
    }

    @Test
    void aLazyBeanFromABeanMethodIsValidatedBeforeItsFirstUse() {
        try (Node node = Node.start(List.of(InCode.class), List.of(), "--spring.main.lazy-initialization=true")) {
            assertThat(node.commit("shop.max-items=101").outcome()).isEqualTo(Outcome.REJECTED);
            assertThat(node.bean(Shop.Settings.class).getMaxItems()).isEqualTo(42);
        }
    }

    @Test
    void whatOtherCodeSetLaterStays() {
        try (Node node = Node.start(Shop.class, "shop.prices.tea=1")) {
            Shop.Settings settings = node.bean(Shop.Settings.class);
            settings.setMaxItems(77);
            settings.getPrices().put("special", 9);

            node.commit("shop.name=new", "shop.prices.jam=2");

            assertThat(settings.getMaxItems()).isEqualTo(77);
            assertThat(settings.getPrices()).isEqualTo(Map.of("special", 9, "jam", 2));
        }
    }

    @Test
    void aNestedObjectKeepsItsIdentityAndDerivedValuesFollow() {
        try (Node node = Node.start(
                List.of(Shop.class, ValidationAutoConfiguration.class, Proxies.class), List.of(Node.file(Node.MAIN)))) {
            Shop.Settings settings = node.bean(Shop.Settings.class);
            Shop.Courier courier = settings.getCourier();

            node.commit("shop.name=new", "shop.courier.timeout=3s");

            assertThat(AopUtils.isAopProxy(settings)).isTrue();
            assertThat(courier.getTimeout()).hasSeconds(3);
            assertThat(settings.sign()).isEqualTo("NEW");
            assertThat(node.commit("shop.max-items=101").outcome()).isEqualTo(Outcome.REJECTED);
        }
    }

    @Test
    void aBeanThatIsAMapOrAListIsRebound() {
        try (Node node = Node.start(Aggregates.class, "rates.a=1", "rates.b=2", "hosts=a,b,c")) {
            node.commit("rates.a=3", "hosts=d");

            assertThat(node.context.getBean("rates")).isEqualTo(Map.of("a", 3));
            assertThat(node.context.getBean("hosts")).isEqualTo(List.of("d"));
        }
    }

    @Test
    void valueFieldsAtomicsAndInnerClassesOfAConfigurationClassAreRebound() {
        try (Node node = Node.start(Unusual.class, "unusual.count=1", "note=old", "unusual.inner.step=1")) {
            Unusual bean = node.bean(Unusual.class);

            node.commit("unusual.count=2", "note=new", "unusual.inner.step=oops");
            assertThat(bean.getInner().total()).isEqualTo(2);

            Result result = node.commit("unusual.count=2", "note=new", "unusual.inner.step=5");
            assertThat(result.restart()).isEmpty();
            assertThat(bean.note).isEqualTo("new");
            assertThat(bean.getInner().total()).isEqualTo(7);
        }
    }

    @Test
    void aBeanThatOwnsThreadsIsStoppedAndStartedOnlyWhenItsValuesChange() {
        try (Node node = Node.start(Workers.class, "workers.core-pool-size=1")) {
            ThreadPoolTaskExecutor workers = node.bean(ThreadPoolTaskExecutor.class);
            ThreadPoolExecutor first = workers.getThreadPoolExecutor();

            node.commit("workers.core-pool-size=1", "workers.not-a-property=1");
            assertThat(workers.getThreadPoolExecutor()).isSameAs(first);

            node.commit("workers.core-pool-size=3");
            assertThat(first.isShutdown()).isTrue();
            assertThat(workers.getThreadPoolExecutor().getCorePoolSize()).isEqualTo(3);

            assertThat(node.commit("workers.core-pool-size=3", "workers.max-pool-size=2")
                            .outcome())
                    .isEqualTo(Outcome.REJECTED);
            assertThat(workers.submit(() -> "running")).succeedsWithin(Duration.ofSeconds(5));
        }
    }

    @Test
    void liveSwapsOneInstanceOfARecordOrABeanWhetherOrNotItIsRegistered() {
        try (Node node = Node.start(
                List.of(Shop.class, Followers.class),
                List.of(Node.file(Node.MAIN, "limits.high=1", "shop.name=old")))) {
            Followers followers = node.bean(Followers.class);
            Shop.Limits limits = followers.limits().get();
            Shop.Settings settings = followers.settings().get();

            Result result = node.commit("limits.low=5", "limits.high=6", "shop.name=new", "loose.size=2");

            assertThat(result.restart()).isEmpty();
            assertThat(followers.limits().get()).isEqualTo(new Shop.Limits(5, 6));
            assertThat(node.bean(Shop.Limits.class)).isEqualTo(new Shop.Limits(5, 6));
            assertThat(followers.settings().get().sign()).isEqualTo("NEW");
            assertThat(followers.loose().get()).isEqualTo(new Loose(2));
            assertThat(limits).isEqualTo(new Shop.Limits(0, 1));
            assertThat(settings.getName()).isEqualTo("old");
            assertThat(node.commit("loose.size=big").outcome()).isEqualTo(Outcome.REJECTED);
        }
    }

    @Test
    void liveOfATypeWithoutAPrefixSaysWhatToDo() {
        assertThatThrownBy(() -> Node.start(Confused.class))
                .hasStackTraceContaining("annotate the type, or its @Bean method, with @ConfigurationProperties");
    }

    @Test
    void keysThatCannotTakeEffectAreListedForARestart() {
        try (Node node = Node.start(
                List.of(Shop.class, Fixed.class),
                List.of(Node.file(Node.MAIN)),
                "--spring.cloud.refresh.never-refreshable=pinned")) {
            Result result = node.commit(
                    "till.currency=USD",
                    "limits.high=3",
                    "server.port=1",
                    "feature.enabled=true",
                    "by-hand=1",
                    "pinned.timeout=9s",
                    "spring.task.execution.pool.core-size=1",
                    "shop.name=live",
                    "greeter.text=live",
                    "limits.not-a-property=1",
                    "read.by.nobody=1");

            assertThat(result.outcome()).isEqualTo(Outcome.APPLIED);
            assertThat(result.restart())
                    .containsExactly(
                            "by-hand",
                            "feature.enabled",
                            "limits.high",
                            "pinned.timeout",
                            "server.port",
                            "spring.task.execution.pool.core-size",
                            "till.currency");
            assertThat(node.bean(Shop.Courier.class).getTimeout()).hasSeconds(1);
        }
    }

    @Test
    void theActuatorIsToldWhereTheNewValuesComeFrom() {
        try (Node node = Node.start(Shop.class, "shop.name=old")) {
            node.commit("shop.name=new");

            assertThat(BoundConfigurationProperties.get(node.context)
                            .get(ConfigurationPropertyName.of("shop.name"))
                            .getValue())
                    .isEqualTo("new");
        }
    }

    static class Proxies {
        @Bean
        static MethodValidationPostProcessor proxies() {
            return new MethodValidationPostProcessor();
        }
    }

    static class InCode {
        int calls;

        @Bean
        Shop.Settings settings() {
            calls++;
            Shop.Settings settings = new Shop.Settings();
            settings.setName("code");
            settings.setMaxItems(42);
            settings.getPrices().put("tea", 1);
            return settings;
        }
    }

    static class Aggregates {
        @Bean
        @ConfigurationProperties("rates")
        Map<String, Integer> rates() {
            return new HashMap<>();
        }

        @Bean
        @ConfigurationProperties("hosts")
        List<String> hosts() {
            return new ArrayList<>();
        }
    }

    @Configuration
    @ConfigurationProperties("unusual")
    static class Unusual {
        private final AtomicInteger count = new AtomicInteger();
        private final Inner inner = new Inner();

        @Value("${note}")
        String note;

        public void setCount(int value) {
            count.set(value);
        }

        public Inner getInner() {
            return inner;
        }

        @Bean
        Object makesItASubclass() {
            return new Object();
        }

        class Inner {
            private int step;

            public void setStep(int step) {
                this.step = step;
            }

            int total() {
                return count.get() + step;
            }
        }
    }

    static class Workers {
        @Bean
        @ConfigurationProperties("workers")
        ThreadPoolTaskExecutor workers() {
            return new ThreadPoolTaskExecutor();
        }
    }

    @ConfigurationProperties("loose")
    record Loose(int size) {}

    record Followers(Live<Shop.Limits> limits, Live<Shop.Settings> settings, Live<Loose> loose) {}

    record Confused(Live<String> text) {}

    @EnableConfigurationProperties(TaskExecutionProperties.class)
    static class Fixed {
        Fixed(Shop.Limits limits, Environment environment) {
            environment.getProperty("by-hand");
        }

        @Bean
        @ConditionalOnProperty(prefix = "feature", name = "enabled", havingValue = "true")
        Object feature() {
            return new Object();
        }

        @Bean
        @ConfigurationProperties("pinned")
        Shop.Courier pinned() {
            return new Shop.Courier();
        }
    }
}
