package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import jakarta.annotation.PostConstruct;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Beans that another thread creates while a refresh runs. */
class OverlapTest {

    private static final Executor OTHER_THREAD = new SimpleAsyncTaskExecutor();

    @Test
    void aScopedBeanBornDuringARejectedSwapGoesBackToTheOldConfig() {
        try (Node node = start(Late.class, Trigger.class)) {
            node.bean(Gate.class).open.complete(null);

            assertThat(node.commit("text=boom").outcome()).isEqualTo(Outcome.REJECTED);

            assertThat(node.bean(Gate.class).seen).contains("boom");
            assertThat(node.bean(Late.class).text()).isEqualTo("old");
        }
    }

    @Test
    void aScopedBeanWhoseCreationOutlastsARefreshStartsOver() {
        try (Node node = start(Late.class)) {
            Gate gate = node.bean(Gate.class);
            CompletableFuture<String> first = CompletableFuture.supplyAsync(node.bean(Late.class)::text, OTHER_THREAD);
            await().until(() -> gate.seen.contains("old"));

            node.commit("text=new");
            gate.open.complete(null);

            assertThat(first.join()).isEqualTo("new");
        }
    }

    @Test
    void aPropertiesBeanWhoseCreationOutlastsARefreshCatchesUp() {
        try (Node node = start(SlowSettings.class)) {
            Gate gate = node.bean(Gate.class);
            CompletableFuture<SlowSettings> first =
                    CompletableFuture.supplyAsync(() -> node.bean(SlowSettings.class), OTHER_THREAD);
            await().until(() -> gate.seen.contains("old"));

            CompletableFuture<Result> refresh =
                    CompletableFuture.supplyAsync(() -> node.commit("text=new"), OTHER_THREAD);
            assertThat(refresh).succeedsWithin(Duration.ofSeconds(5));
            gate.open.complete(null);

            await().until(() -> first.join().text.equals("new"));
        }
    }

    private static Node start(Class<?>... beans) {
        List<Class<?>> all = new ArrayList<>(List.of(beans));
        all.add(Gate.class);
        return Node.start(all, List.of(Node.file(Node.MAIN, "text=old")));
    }

    static class Gate {
        final List<String> seen = new CopyOnWriteArrayList<>();
        final CompletableFuture<Void> open = new CompletableFuture<>();

        String pass(String text) {
            seen.add(text);
            open.join();
            return text;
        }
    }

    @Lazy
    @RefreshScope
    static class Late {
        private final String text;

        Late(@Value("${text}") String text, Gate gate) {
            this.text = gate.pass(text);
        }

        String text() {
            return text;
        }
    }

    @RefreshScope
    static class Trigger {
        Trigger(@Value("${text}") String text, Late late) {
            if (text.equals("boom")) {
                throw new IllegalStateException(
                        CompletableFuture.supplyAsync(late::text, OTHER_THREAD).join());
            }
        }
    }

    @Lazy
    @ConfigurationProperties
    static class SlowSettings {
        @Autowired
        Gate gate;

        volatile String text;

        public void setText(String text) {
            this.text = text;
        }

        @PostConstruct
        void start() {
            gate.pass(text);
        }
    }
}
