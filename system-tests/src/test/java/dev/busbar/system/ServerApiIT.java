package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.checkin.Position;
import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.harness.Child;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The server's own API, on a server with no settings but its ports, and with simulated nodes. */
class ServerApiIT extends SystemTest {

    private final List<SimulatedNode> nodes = new ArrayList<>();
    private Path home;
    private Server server;

    @BeforeAll
    void startServer() {
        home = folder("server");
        Io.write(home.resolve("config-repo/orders.yml"), "greeting: Hello");
        server = closing(new Server(home)).start();
    }

    @AfterEach
    void signOff() {
        nodes.forEach(SimulatedNode::signOff);
        nodes.clear();
    }

    @Test
    void itServesThePlainConfigRepoFolderAndKeepsItsGeneratedSecretsPrivate() throws IOException {
        assertThat(valueOf(server.admin().get("/orders/default"), "greeting")).isEqualTo("Hello");

        Io.write(home.resolve("config-repo/edited.yml"), "greeting: Hi");

        await().until(() -> "Hi".equals(valueOf(server.admin().get("/edited/default"), "greeting")));
        for (String secret : List.of("admin-token", "node-token", "webhook-secret", "sealing-secret")) {
            assertThat(PosixFilePermissions.toString(
                            Files.getPosixFilePermissions(server.data().resolve(secret))))
                    .isEqualTo("rw-------");
            assertThat(server.process().log()).doesNotContain(server.secret(secret));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', 3",
        "/orders, 2",
        "/orders:prod:**, 1",
        "/orders/prod/**, 1",
        "?destination=orders:prod:**, 1",
        "?destination=orders, 2",
        "/*:prod:**, 2",
        "/ord, 0"
    })
    void aDestinationIsMatchedAsOnStock(String destination, int expected) {
        started("orders", "prod,eu");
        started("orders", "dev");
        started("billing", "prod");

        Http.Reply reply = server.admin().post("/actuator/busrefresh" + destination);

        assertThat(reply.status()).isEqualTo(204);
        assertThat(server.admin()
                        .get(reply.header("Location"))
                        .json()
                        .path("expected")
                        .asInt())
                .isEqualTo(expected);
    }

    @Test
    void theVerdictWaitsForTheLastNodeAndExcusesOneThatSignsOff() {
        SimulatedNode quick = started("orders", "a");
        SimulatedNode slow = started("orders", "b");
        SimulatedNode leaving = started("orders", "c");
        CompletableFuture<Http.Reply> waiting =
                CompletableFuture.supplyAsync(() -> server.admin().post("/actuator/busrefresh" + WAIT + "&force=true"));

        quick.take(Outcome.APPLIED);
        leaving.signOff();
        JsonNode meanwhile =
                server.admin().get("/busbar/api/events/" + quick.target.event()).json();
        assertThat(meanwhile.path("status").asInt()).isEqualTo(504);
        assertThat(meanwhile.path("complete").asBoolean()).isFalse();
        assertThat(waiting).isNotDone();
        slow.take(Outcome.UNCHANGED);

        assertThat(quick.target.mode()).isEqualTo(Target.Mode.FORCE);
        assertThat(waiting.join().status()).isEqualTo(200);
        assertThat(waiting.join().json().path("counts").toString()).isEqualTo("{\"applied\":1,\"unchanged\":1}");
        assertThat(waiting.join().json().path("expected").asInt()).isEqualTo(2);
    }

    @Test
    void aTargetWhoseReplyWasLostIsHandedOverAgainAndOnlyUntilItIsReported() {
        SimulatedNode node = started("orders", "a");
        server.admin().post("/actuator/busrefresh");

        assertThat(List.of(node.hasTarget(), node.hasTarget())).containsOnly(true);
        node.take(Outcome.REJECTED);
        assertThat(node.hasTarget()).isFalse();
    }

    @Test
    void aServerThatMeetsANodeAheadOfItTakesAHigherEpoch() {
        SimulatedNode node = started("orders", "a");
        Position ahead = new Position(node.position.epoch() + 3, 1_000_000);
        node.position = ahead;
        server.admin().post("/actuator/busrefresh");

        node.take(Outcome.UNCHANGED);

        assertThat(node.position).isGreaterThan(ahead);
    }

    @Test
    void aDestinationThatMatchesNobodyIs404UnlessAStockClientHasReadUnderThatName() {
        assertThat(server.admin().post("/actuator/busrefresh/legacy?wait=1s").status())
                .isEqualTo(404);

        server.admin().get("/legacy/default");
        Http.Reply verdict = server.admin().post("/actuator/busrefresh/legacy?wait=1s");

        assertThat(verdict.status()).isEqualTo(200);
        assertThat(texts(verdict.json().path("unverified"))).containsExactly("legacy");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            busevict                           | {"cache": "prices", "key": "42"}               | Unknown field 'key'
            busevict                           | {"cache": "prices", "keys": []}                | one or more
            busevict                           | {"keys": ["42"]}                               | needs 'cache'
            busevict                           | {"cache":                                      | not valid JSON at line 1
            busevict                           | [1]                                            | JSON object
            busevent                           | {"type": "ShutdownRemoteApplicationEvent"}     | belongs to the bus itself
            busevent                           | {"type": "BusbarAnnouncement"}                 | belongs to the bus itself
            busevent                           | {"type": "PingEvent", "payload": {"id": 1}}    | field 'id'
            busrefresh?wait=soon               |                                                | such as 10s
            busrefresh?destination=            |                                                | A destination needs
            busrefresh/orders?destination=x    |                                                | not in both
            """)
    void aSlipIsRefusedWithItsCause(String call, String body, String cause) {
        Http.Reply reply = server.admin()
                .with("Content-Type", "application/x-www-form-urlencoded")
                .post("/actuator/" + call, body == null ? "" : body);

        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
        assertThat(reply.json().path("detail").asString()).contains(cause);
    }

    @Test
    void aMadeUpNameLeavesNoMeterBehind() {
        assertThat(server.admin().get("/made-up-name/made-up-profile").status()).isEqualTo(200);

        assertThat(server.admin().get("/actuator/prometheus").text())
                .contains("busbar_config_reads_total")
                .doesNotContain("made-up");
    }

    @Test
    void listsComeInPages() {
        List<String> ids = Stream.of("a", "b", "c")
                .map(profile -> started("orders", profile).id())
                .toList();

        JsonNode first = server.admin().get("/busbar/api/nodes?limit=2").json();
        JsonNode second = server.admin()
                .get("/busbar/api/nodes?limit=2&after=" + first.path("next").asString())
                .json();

        assertThat(Stream.of(first, second)
                        .flatMap(page -> page.path("items").valueStream())
                        .map(node -> node.path("id").asString()))
                .containsExactlyElementsOf(ids);
        assertThat(second.path("next").isNull()).isTrue();
        assertThat(server.admin().get("/actuator/prometheus").text()).contains("busbar_nodes{state=\"current\"} 3");
    }

    @Test
    void eventsReceiptsAndOrdersSurviveKillMinus9() {
        SimulatedNode answered = started("orders", "a");
        SimulatedNode late = started("orders", "b");
        String event = server.admin().post("/actuator/busrefresh").header("Location");
        answered.take(Outcome.APPLIED);
        server.admin().get(event);
        String token = server.secret("admin-token");

        server.close();
        server.start();

        assertThat(server.secret("admin-token")).isEqualTo(token);
        assertThat(outcomes(server.admin().get(event))).containsExactly("applied", "silent");
        late.take(Outcome.UNCHANGED);
        assertThat(outcomes(server.admin().get(event))).containsExactly("applied", "unchanged");
        assertThat(server.admin()
                        .get("/busbar/api/events?limit=1")
                        .json()
                        .at("/items/0/actor")
                        .asString())
                .isEqualTo("admin");
        assertThat(server.admin()
                        .get("/actuator/bustrace")
                        .json()
                        .at("/traces/0/origin")
                        .asString())
                .isEqualTo(late.id());
    }

    @Test
    void aTakenBrokerPortOrDataFolderStopsTheStartWithAdvice() {
        Child portTaken = closing(new Server(folder("second"), Io.freePort(), server.brokerPort()))
                .launch();
        Child folderTaken = closing(new Server(home)).launch();

        assertThat(List.of(portTaken.awaitExit(), folderTaken.awaitExit())).containsOnly(1);
        assertThat(portTaken.log()).contains("Choose a free port with busbar.embedded.port");
        assertThat(folderTaken.log()).contains("Another server is using");
    }

    private SimulatedNode started(String name, String profiles) {
        SimulatedNode node = SimulatedNode.started(server, name, profiles, null);
        nodes.add(node);
        return node;
    }
}
