package dev.busbar.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.checkin.Position;
import dev.busbar.bus.checkin.VerdictRequest;
import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.eviction.CacheReport;
import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.message.BusJson;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.BusUnavailableException;
import dev.busbar.client.Bus;
import dev.busbar.client.BusEvent;
import dev.busbar.client.Verdict;
import dev.busbar.client.checkin.CheckInLoop;
import dev.busbar.fixture.Probe;
import dev.busbar.harness.Broker;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Project;
import dev.busbar.harness.Server;
import dev.busbar.harness.Shop;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.util.Assert;

/** Cache coherence and events with a real server and real brokers. */
class CachesAndEventsIT extends SystemTest {

    private static final String LIMITED = "limited-token";
    private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

    private GitRepo repo;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = GitRepo.copyOf(Project.ROOT.resolve("config-repo"), folder("repo"));
        server = server().serving(repo)
                .with(
                        "--busbar.check-in-interval=1s",
                        "--busbar.security.tokens.mail.token=" + LIMITED,
                        "--busbar.security.tokens.mail.applications=mail")
                .start();
    }

    @Test
    void theExampleShopSharesItsEvictionsAndItsOrders() {
        Shop first = closing(Shop.launch(folder("first"), server, Io.freePort()));
        Shop second = closing(Shop.launch(folder("second"), server, Io.freePort()));
        List.of(first, second)
                .forEach(shop -> shop.process()
                        .await("a check-in", () -> shop.process().log().contains("Checked in")));
        assertThat(List.of(load(second, 42), load(second, 43))).containsExactly(1, 2);

        first.http().send("DELETE", "/prices/42", HttpRequest.BodyPublishers.noBody());
        await().until(() -> load(second, 42) == 3);
        assertThat(load(second, 43)).isEqualTo(2);

        Http.Reply byPrefix =
                server.admin().post("/actuator/busevict/orders" + WAIT, "{\"cache\": \"prices\", \"prefix\": \"43\"}");
        assertThat(outcomes(byPrefix)).containsExactly("applied", "applied");
        assertThat(List.of(load(second, 42), load(second, 43))).containsExactly(3, 4);

        assertThat(outcomes(first.http().post("/orders/7?quantity=2"))).containsExactly("applied", "applied");
        assertThat(second.http().get("/orders/7").text()).isEqualTo("2");

        await().untilAsserted(() -> assertThat(
                        server.admin().get("/actuator/prometheus").text())
                .contains("busbar_eviction_batch_receipts_total{outcome=\"applied\"}"));
        assertThat(server.admin().get("/busbar/api/events").text())
                .contains("OrderPlaced")
                .doesNotContain("Batch");
        assertThat(first.process().log() + second.process().log())
                .doesNotContain(" ERROR ", " WARN ", "Cleared the cache");
    }

    private static int load(Shop shop, int product) {
        return shop.http().get("/prices/" + product).json().path("load").asInt();
    }

    @Test
    void aNodeCutOffFromTheBrokerIsRepairedByWatermarksAndClearsWhenItIsBack() {
        Relay link = closing(new Relay(server.brokerPort()));
        ConfigurableApplicationContext writer = app(server, "cut");
        ConfigurableApplicationContext reader =
                app(server, "cut", "--spring.rabbitmq.port=" + link.port(), "--busbar.cache.repair-delay=200ms");
        link.set(Relay.State.CUT);

        cache(reader).put(1, "old");
        cache(writer).evict(1);
        await().until(() -> cache(reader).get(1) == null);

        cache(reader).put(2, "old");
        server.admin().post("/actuator/busevict/cut", "{\"cache\": \"items\", \"keys\": [2]}");
        await().until(() -> cache(reader).get(2) == null);

        assertThatThrownBy(() -> reader.getBean(Bus.class).publish(new Note("lost")))
                .isInstanceOf(BusUnavailableException.class);

        cache(reader).put(3, "old");
        link.set(Relay.State.OPEN);
        await().until(() -> clears(reader, "reconnect") == 1);
        assertThat(clears(reader, "watermark")).isEqualTo(2);
    }

    @Test
    void aPublisherGetsEachKindOfVerdict() {
        ConfigurableApplicationContext node = app(server, "judged");
        Bus bus = node.getBean(Bus.class).to("judged");

        assertThat(bus.publishForVerdict(new Note("fine")).join().succeeded()).isTrue();
        assertThat(node.getBean(App.class).notes).containsExactly("fine in " + TRACE);
        assertThat(bus.publishForVerdict(new Note("poison"))
                        .join()
                        .nodes()
                        .get(0)
                        .problems())
                .containsExactly(Problem.of("A listener threw java.lang.IllegalStateException"));
        assertThat(bus.publishForVerdict(new Unheard()).join().count(Outcome.UNSUPPORTED))
                .isOne();
        assertThat(bus.to("nobody").publishForVerdict(new Note("fine")).join().status())
                .isEqualTo(404);

        SimulatedNode.started(server, "judged", "default", null);
        Verdict partial =
                bus.publishForVerdict(new Note("fine"), Duration.ofMillis(300)).join();
        assertThat(partial.status()).isEqualTo(504);
        assertThat(partial.count(Outcome.SILENT)).isPositive();

        bus.publish(new Note("only counted"));
        await().untilAsserted(() -> assertThat(
                        server.admin().get("/actuator/prometheus").text())
                .containsPattern("busbar_events_handled_total [1-9]"));
    }

    @Test
    void aMalformedOrOversizedMessageIsCountedAndTheNextIsHandled() {
        ConfigurableApplicationContext node = app(server, "sturdy");
        RabbitTemplate broker = node.getBean(RabbitTemplate.class);
        String note = "{\"type\": \"Note\", \"id\": \"%s\", \"text\": \"%s\"}";

        for (String message : List.of(
                "{not json",
                note.formatted(1, "x".repeat(BusMessage.MAX_BYTES)),
                "{\"type\": \"BusbarEvictionBatch\", \"id\": \"2\", \"destinationService\": \"sturdy:**\"}",
                note.formatted(3, "next"))) {
            broker.send("springCloudBus", "", new Message(message.getBytes(UTF_8)));
        }

        await().untilAsserted(() -> assertThat(node.getBean(App.class).notes).containsExactly("next in null"));
        assertThat(node.getBean(MeterRegistry.class)
                        .counter("busbar.messages.dropped")
                        .count())
                .isEqualTo(3);
    }

    @Test
    void aLimitedTokenLearnsNothingOfOtherApplicationsOrOfOthersEvents() {
        Http limited = server.anonymous().as(LIMITED);
        Http unlimited = server.anonymous().as(server.secret("node-token"));
        server.admin().post("/actuator/busevict/bank", "{\"cache\": \"accounts\"}");
        CacheReply bank = checkIn(unlimited, "bank:1", "bank", new Watermark("", "accounts", 1, 0));

        assertThat(bank.watermarks()).hasSize(1);
        assertThat(checkIn(limited, "mail:1", "bank", new Watermark("", "forged", 1, 0)))
                .isNull();
        assertThat(checkIn(limited, "bank:2", "mail").watermarks()).isEmpty();
        assertThat(checkIn(limited, "mail:1", "mail").sealingKey()).isNotEqualTo(bank.sealingKey());
        assertThat(checkIn(unlimited, "bank:3", "bank").watermarks())
                .extracting(Watermark::cache)
                .containsExactly("accounts", "accounts");

        String request = "{\"type\": \"%s\", \"origin\": \"%s\", \"destination\": \"nobody\"}";
        String others = unlimited
                .post(VerdictRequest.PATH, request.formatted("Note", "bank:1"))
                .json()
                .path("id")
                .asString();
        String own = limited.post(VerdictRequest.PATH, request.formatted("Note", "mail:1"))
                .json()
                .path("id")
                .asString();
        assertThat(limited.get(VerdictRequest.PATH + "/" + own).status()).isEqualTo(200);
        assertThat(limited.get(VerdictRequest.PATH + "/" + others).status()).isEqualTo(404);
        assertThat(limited.post(VerdictRequest.PATH, request.formatted("Note", "bank:1"))
                        .status())
                .isEqualTo(403);
        assertThat(limited.post(VerdictRequest.PATH, request.formatted(StockTypes.REFRESH, "mail:1"))
                        .status())
                .isEqualTo(400);
        assertThat(server.anonymous()
                        .post(VerdictRequest.PATH, request.formatted("Note", "mail:1"))
                        .status())
                .isEqualTo(401);
        assertThat(server.process().log()
                        + server.admin().get("/busbar/api/nodes")
                        + server.admin().get("/actuator/bustrace"))
                .doesNotContain(bank.sealingKey());
    }

    @Test
    void onKafkaEvictionsFlowWithoutTheServerWhoseKeysAndWatermarksSurviveItsRestart() {
        Broker kafka = closing(Broker.kafka(folder("kafka")));
        Server own = server().serving(repo).on(kafka).start();
        ConfigurableApplicationContext writer = app(own, "alone");
        ConfigurableApplicationContext reader = app(own, "alone");
        Http token = own.anonymous().as(own.secret("node-token"));
        CacheReply before = checkIn(token, "gone:1", "gone", new Watermark("", "items", 5, 0));

        own.admin().get("/busbar/api/events"); // Waits for the ledger.
        own.close();
        cache(reader).put(1, "old");
        cache(reader).put(2, "kept");
        cache(writer).evict(1);
        writer.getBean(Bus.class).publish(new Note("hello"));
        await().until(() ->
                cache(reader).get(1) == null && reader.getBean(App.class).notes.contains("hello in " + TRACE));
        assertThat(cache(reader).get(2)).isNotNull();

        own.start();
        CacheReply after = checkIn(token, "gone:2", "gone");
        assertThat(after.sealingKey()).isEqualTo(before.sealingKey());
        assertThat(after.watermarks()).extracting(Watermark::number).containsExactly(5L);
    }

    private static CacheReply checkIn(Http caller, String node, String application, Watermark... marks) {
        CheckIn checkIn = new CheckIn(
                new NodeIdentity(node, List.of(), null),
                List.of(new CheckIn.SeenSet(new ConfigSet("mail", "default", null), null)),
                Position.START,
                null,
                true,
                null,
                true,
                new CacheReport(application, List.of(marks), null, 600_000),
                0);
        Http.Reply reply = caller.post(CheckIn.PATH, BusJson.MAPPER.writeValueAsString(checkIn));
        assertThat(reply.status()).as("%s", reply).isEqualTo(200);
        return BusJson.MAPPER.readValue(reply.text(), CheckIn.Reply.class).caches();
    }

    private ConfigurableApplicationContext app(Server on, String name, String... settings) {
        ConfigurableApplicationContext node =
                node(new SpringApplicationBuilder(Probe.class, App.class), on, name, settings);
        await().until(node.getBean(CheckInLoop.class)::isConnected);
        assertThat(node.getBean(BusTransport.class).awaitListening(Duration.ofSeconds(60)))
                .isTrue();
        return node;
    }

    private static Cache cache(ConfigurableApplicationContext node) {
        return node.getBean(CacheManager.class).getCache("items");
    }

    private static double clears(ConfigurableApplicationContext node, String reason) {
        return node.getBean(MeterRegistry.class)
                .counter("busbar.cache.clears", "reason", reason)
                .count();
    }

    @BusEvent("Note")
    record Note(String text) {}

    @BusEvent("Unheard")
    record Unheard() {}

    /** A cache, a listener, and what a tracer would do. */
    @Configuration(proxyBeanMethods = false)
    static class App implements ObservationHandler<Observation.Context> {

        final List<String> notes = new CopyOnWriteArrayList<>();
        private volatile String trace;

        @Bean
        static CacheManager cacheManager() {
            return new ConcurrentMapCacheManager();
        }

        @EventListener
        void on(Note note) {
            Assert.state(!note.text().equals("poison"), "a message that must stay on the node");
            notes.add(note.text() + " in " + trace);
        }

        @Override
        @SuppressWarnings({"unchecked", "rawtypes"})
        public void onStart(Observation.Context context) {
            if (context instanceof SenderContext sender) {
                sender.getSetter().set(sender.getCarrier(), "traceparent", TRACE);
            } else if (context instanceof ReceiverContext receiver) {
                trace = receiver.getGetter().get(receiver.getCarrier(), "traceparent");
            }
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return String.valueOf(context.getName()).startsWith("busbar.event");
        }
    }
}
