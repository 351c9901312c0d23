package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.receipt.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

class DrainingTest {

    @Test
    void aSlowCallBlocksNobodyAndItsBeanIsClosedAfterIt() {
        try (Node node = Node.start(Worker.class, "text=old")) {
            Worker old = (Worker) node.target(Worker.class);
            CompletableFuture<Void> gate = new CompletableFuture<>();
            CompletableFuture<String> slow = slowCall(node, gate);

            node.commit("text=new");

            assertThat(node.bean(Worker.class).call(() -> {})).isEqualTo("new");
            assertThat(old.closed).isFalse();
            gate.complete(null);
            assertThat(slow.join()).isEqualTo("old");
            await().until(() -> old.closed);
        }
    }

    @Test
    void aCallThatNeverEndsHoldsItsBeanOnlyUntilTheTimeout() {
        try (Node node = Node.start(Worker.class, "text=old")) {
            Worker old = (Worker) node.target(Worker.class);
            CompletableFuture<Void> gate = new CompletableFuture<>();
            CompletableFuture<String> slow = slowCall(node, gate);

            node.commit("text=new", "busbar.refresh.drain-timeout=1ms");

            await().until(() -> old.closed);
            gate.complete(null);
            assertThat(slow.join()).isEqualTo("closed");
        }
    }

    @Test
    void aBeanCanAskForItsOwnRefresh() {
        try (Node node = Node.start(Worker.class, "text=old")) {
            Worker worker = node.bean(Worker.class);

            assertThat(worker.call(() -> node.commit("text=new"))).isEqualTo("old");
            assertThat(worker.call(() -> {})).isEqualTo("new");
        }
    }

    @Test
    void closingTheContextClosesTheInstances() {
        Worker last;
        try (Node node = Node.start(Worker.class, "text=old")) {
            node.commit("text=new");
            last = (Worker) node.target(Worker.class);
        }
        assertThat(last.closed).isTrue();
    }

    @Test
    void aRebuiltScheduledBeanKeepsRunningAndTheOldOneFinishesItsRunFirst() {
        try (Node node =
                Node.start(List.of(Scheduling.class, Ticker.class), List.of(Node.file(Node.MAIN, "text=old")))) {
            Scheduling shared = node.bean(Scheduling.class);
            Ticker old = (Ticker) node.target(Ticker.class);
            await().until(() -> shared.ticks.contains("old"));

            node.commit("text=new");

            assertThat(old.closed).isFalse();
            shared.gate.complete(null);
            await().until(() -> old.closed && Collections.frequency(shared.ticks, "new") > 3);
            assertThat(shared.ticks).containsOnlyOnce("old");
        }
    }

    @Test
    void aBeanThatHoldsAPortIsClosedBeforeItsSuccessorStarts() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (Node node = Node.start(Listener.class, "port=" + port, "backlog=1")) {
            assertThat(node.commit("port=" + port, "backlog=2").outcome()).isEqualTo(Outcome.APPLIED);
            assertThat(node.bean(Listener.class).backlog()).isEqualTo(2);

            assertThat(node.commit("port=" + port, "backlog=13").outcome()).isEqualTo(Outcome.REJECTED);
            assertThat(node.bean(Listener.class).backlog()).isEqualTo(2);
        }
    }

    private static CompletableFuture<String> slowCall(Node node, CompletableFuture<Void> gate) {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<String> call = CompletableFuture.supplyAsync(
                () -> node.bean(Worker.class).call(() -> {
                    entered.complete(null);
                    gate.join();
                }),
                new SimpleAsyncTaskExecutor());
        entered.join();
        return call;
    }

    @RefreshScope
    static class Worker implements AutoCloseable {
        volatile boolean closed;

        @Value("${text}")
        String text;

        String call(Runnable work) {
            work.run();
            return closed ? "closed" : text;
        }

        @Override
        public void close() {
            closed = true;
        }
    }

    @EnableScheduling
    static class Scheduling {
        final List<String> ticks = new CopyOnWriteArrayList<>();
        final CompletableFuture<Void> gate = new CompletableFuture<>();
    }

    @RefreshScope
    static class Ticker extends Worker {
        @Autowired
        Scheduling shared;

        @Scheduled(fixedDelay = 5)
        void tick() {
            shared.ticks.add(text);
            shared.gate.join();
        }
    }

    @RefreshScope
    static class Listener implements AutoCloseable {
        private final ServerSocket socket;
        private final int backlog;

        Listener(@Value("${port}") int port, @Value("${backlog}") int backlog) throws IOException {
            this.socket = new ServerSocket(port, backlog, InetAddress.getLoopbackAddress());
            this.backlog = backlog;
            if (backlog == 13) {
                socket.close();
                throw new IllegalArgumentException();
            }
        }

        int backlog() {
            return socket.isClosed() ? -1 : backlog;
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
