package dev.busbar.client.events;

import static dev.busbar.client.support.Cluster.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import dev.busbar.client.Bus;
import dev.busbar.client.BusEvent;
import dev.busbar.client.Verdict;
import dev.busbar.client.VerdictUnavailableException;
import dev.busbar.client.support.Cluster;
import dev.busbar.client.support.Cluster.Member;
import dev.busbar.client.support.MemoryBus.Faults;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;
import org.springframework.cloud.bus.jackson.RemoteApplicationEventScan;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.EventListener;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.event.TransactionalEventListenerFactory;

class BusTest {

    private final Cluster cluster = new Cluster();

    @BusEvent("OrderPlaced")
    record OrderPlaced(long id, String type, BigDecimal total, Instant at, Map<String, Object> extras) {

        static OrderPlaced numbered(long id) {
            return new OrderPlaced(
                    id, "web", new BigDecimal("12345678901234567890.10"), Instant.EPOCH, Map.of("weight", 1.5));
        }
    }

    @BusEvent("Note")
    record Note(String text) {}

    interface Alert {}

    @BusEvent("Flood")
    record Flood(int level) implements Alert {}

    static class Ping extends RemoteApplicationEvent {

        public int key;
    }

    private static List<Object> heard(Member node) {
        return node.bean(App.class).heard;
    }

    private Member start(String application) {
        return cluster.start(application, App.class);
    }

    @Test
    void aRecordReachesEveryNodeOnceAndInOrderWithItsFieldsIntact() {
        List<Member> nodes = List.of(start("orders"), start("orders"), start("billing"));
        nodes.forEach(node -> node.link().suffer(new Faults(0, 0.5, 0), 1));
        List<OrderPlaced> orders =
                LongStream.range(0, 500).mapToObj(OrderPlaced::numbered).toList();

        orders.forEach(nodes.get(0).bean(Bus.class)::publish);

        nodes.forEach(node -> soon().untilAsserted(() -> assertThat(heard(node)).isEqualTo(orders)));
        assertThat(cluster.bus.sent("OrderPlaced")).hasSize(500);
        assertThat(cluster.bus.sent("OrderPlaced").get(0).envelope().origin())
                .isEqualTo(nodes.get(0).bean(NodeIdentity.class).id());
        assertThat(cluster.bus.sent(Receipt.TYPE))
                .as("successes are only counted")
                .isEmpty();
        soon().until(() -> nodes.get(2).bean(Inbox.class).handledWithoutReceipt() == 500);
    }

    @Test
    void aSenderThatTheDestinationDoesNotMatchIsSkipped() {
        Member billing = start("billing");
        Member orders = start("orders");
        Bus bus = billing.bean(Bus.class);

        bus.to("orders").publish(new Note("for orders"));
        bus.publish(new Note("for all"));

        soon().untilAsserted(
                        () -> assertThat(heard(orders)).containsExactly(new Note("for orders"), new Note("for all")));
        soon().untilAsserted(() -> assertThat(heard(billing)).containsExactly(new Note("for all")));
    }

    @Test
    void aStockEventGetsItsOriginAndDestinationFilledInAndIsSentOnce() {
        Member sender = start("orders");
        Ping ping = new Ping();
        ping.key = 7;

        sender.bean(Bus.class).publish(ping);
        sender.bean(Bus.class).publish(new Note("after"));

        soon().until(() -> heard(sender).size() == 2);
        assertThat(heard(sender).get(0)).isInstanceOfSatisfying(Ping.class, arrived -> {
            assertThat(arrived.key).isEqualTo(7);
            assertThat(arrived.getOriginService()).startsWith("orders:0");
            assertThat(arrived.getDestinationService()).isEqualTo("**");
        });
        assertThat(cluster.bus.sent("BusTest$Ping")).hasSize(1);
    }

    @Test
    void unknownFieldsAreToleratedAndAListenerMayNameAnInterface() {
        Member node = start("orders");

        cluster.command("Note", Map.of("text", "hello", "addedLater", List.of(1)), 1);
        cluster.command("Flood", Map.of("level", 3), 1);

        assertThat(heard(node)).containsExactly(new Note("hello"), new Flood(3));
    }

    @Test
    void anUnknownTypeIsUnsupportedAndAPayloadThatDoesNotFitFails() {
        start("orders");

        assertThat(cluster.command("Unheard", Map.of(), 1).get(0).outcome()).isEqualTo(Outcome.UNSUPPORTED);
        assertThat(cluster.command("Flood", Map.of("level", "high"), 1).get(0)).satisfies(result -> {
            assertThat(result.outcome()).isEqualTo(Outcome.FAILED);
            assertThat(result.problems().get(0).key()).isEqualTo("level");
        });
    }

    @Test
    void aTransactionalListenerCountsOnlyIfItRunsWithoutATransaction() {
        Member node = cluster.start("orders", AfterCommit.class);

        assertThat(cluster.command("Note", Map.of("text", "hello"), 1).get(0).outcome())
                .isEqualTo(Outcome.UNSUPPORTED);
        node.bean(Bus.class).publish(new Flood(3));

        soon().until(() -> node.bean(Inbox.class).handledWithoutReceipt() == 1);
        assertThat(node.bean(AfterCommit.class).heard).containsExactly(new Flood(3));
        assertThat(new Listeners(node.context()).existFor(Flood.class)).isTrue();
    }

    @Test
    void aThrowingListenerFailsWithTheReasonAndTheNextEventIsHandled() {
        Member node = start("orders");

        node.bean(Bus.class).publish(new Note("poison"));
        node.bean(Bus.class).publish(new Note("next"));

        soon().until(() -> heard(node).contains(new Note("next")));
        String id = cluster.bus.sent("Note").get(0).envelope().id();
        assertThat(soon().until(() -> cluster.results(id), results -> !results.isEmpty()))
                .containsExactly(Result.of(Outcome.FAILED, Problem.of("A listener threw java.lang.AssertionError")));
    }

    @Test
    void whatCannotBePublishedIsRefusedWithTheReason() {
        @BusEvent("BusbarEviction")
        record Forged() {}
        Member node = start("orders");
        Bus bus = node.bean(Bus.class);

        assertThatThrownBy(() -> bus.publish("text")).hasMessageContaining("Annotate it with @BusEvent");
        assertThatThrownBy(() -> bus.publish(new Forged())).hasMessageContaining("belongs to the bus itself");
        assertThatThrownBy(() -> bus.publish(new Note("x".repeat(BusMessage.MAX_BYTES))))
                .hasMessageContaining("at most 1048576 bytes");
        assertThatThrownBy(() -> bus.to(" ")).hasMessageContaining("needs a name");
        assertThat(cluster.bus.wire()).isEmpty();

        node.link().beforeSend(() -> {
            throw new IllegalStateException("connection refused");
        });
        assertThatThrownBy(() -> bus.publish(new Note("lost"))).hasMessage("connection refused");
        assertThat(heard(node)).isEmpty();
    }

    @Test
    void twoListenedForClassesWithOneNameStopTheStart() {
        assertThatThrownBy(() -> cluster.start("orders", Clash.class))
                .rootCause()
                .hasMessageContaining("are both @BusEvent(\"Note\")");
    }

    @Test
    void withoutAServerTheEventIsPublishedAndOnlyItsVerdictFails() {
        Member node = start("orders");

        CompletableFuture<Verdict> verdict = node.bean(Bus.class).publishForVerdict(new Note("hello"));

        assertThatThrownBy(verdict::join)
                .hasCauseInstanceOf(VerdictUnavailableException.class)
                .hasMessageContaining("Note was published");
        soon().until(() -> heard(node).contains(new Note("hello")));
    }

    @Test
    void aListenerRunsInThePublishersTrace() {
        Member sender = cluster.start("billing", Traced.class);
        Member receiver = cluster.start("orders", Traced.class);
        Observation request = Observation.start("request", sender.bean(ObservationRegistry.class));
        request.getContext().put("trace", "4bf92f35");

        request.scoped(() -> sender.bean(Bus.class).to("orders").publish(new Note("traced")));

        assertThat(receiver.bean(Traced.class).traceInListener)
                .succeedsWithin(Duration.ofSeconds(30))
                .isEqualTo("4bf92f35");
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Configuration(proxyBeanMethods = false)
    @AutoConfigurationPackage
    @RemoteApplicationEventScan
    static class App {

        final List<Object> heard = new CopyOnWriteArrayList<>();

        @EventListener({OrderPlaced.class, Alert.class, Ping.class})
        void on(Object event) {
            heard.add(event);
        }

        @EventListener
        void on(Note note) {
            assertThat(note.text()).isNotEqualTo("poison");
            heard.add(note);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Import(TransactionalEventListenerFactory.class)
    static class AfterCommit {

        final List<Object> heard = new CopyOnWriteArrayList<>();

        @TransactionalEventListener
        void on(Note note) {
            heard.add(note);
        }

        @TransactionalEventListener(fallbackExecution = true)
        void on(Flood flood) {
            heard.add(flood);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Clash {

        @BusEvent("Note")
        record Other() {}

        @EventListener({Note.class, Other.class})
        void on() {}
    }

    /** Does what a tracer's handlers do. */
    @Configuration(proxyBeanMethods = false)
    static class Traced implements ObservationHandler<Observation.Context> {

        final CompletableFuture<Object> traceInListener = new CompletableFuture<>();
        private final ObservationRegistry registry = ObservationRegistry.create();

        @Bean
        ObservationRegistry observationRegistry() {
            registry.observationConfig().observationHandler(this);
            return registry;
        }

        @EventListener(Note.class)
        void on() {
            traceInListener.complete(
                    registry.getCurrentObservation().getContext().get("trace"));
        }

        @Override
        @SuppressWarnings({"unchecked", "rawtypes"})
        public void onStart(Observation.Context context) {
            if (context instanceof SenderContext sender) {
                String trace = context.getParentObservation().getContextView().get("trace");
                sender.getSetter().set(sender.getCarrier(), "traceparent", trace);
            } else if (context instanceof ReceiverContext receiver) {
                context.put("trace", receiver.getGetter().get(receiver.getCarrier(), "traceparent"));
            }
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }
    }
}
