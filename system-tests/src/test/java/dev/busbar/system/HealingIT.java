package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.BusUnavailableException;
import dev.busbar.fixture.Probe;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Nodes whose broker, server or disk fails. */
@ExtendWith(OutputCaptureExtension.class)
class HealingIT extends SystemTest {

    private GitRepo repo;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = repo("application.yml", "probe.value: first-secret");
        server = server().serving(repo)
                .with("--busbar.check-in-interval=2s", "--busbar.poll-interval=5s")
                .start();
    }

    @BeforeEach
    void resetConfig() {
        server.awaitNodes(0);
        repo.commit("application.yml", "probe.value: first-secret");
        server.webhook(WAIT);
    }

    @Test
    void configConvergesWithTheBrokerDownAndTheNodeStaysLiveAndReady() {
        ConfigurableApplicationContext node = node(server, "deaf", "--spring.rabbitmq.port=" + Io.freePort());
        server.awaitNodes(1);

        repo.commit("application.yml", "probe.value: second");

        assertThat(outcomes(server.webhook(WAIT))).containsExactly("applied [probe.value]");
        assertThat(Probe.value(node)).isEqualTo("second");
        ApplicationAvailability availability = node.getBean(ApplicationAvailability.class);
        assertThat(availability.getLivenessState()).isEqualTo(LivenessState.CORRECT);
        assertThat(availability.getReadinessState()).isEqualTo(ReadinessState.ACCEPTING_TRAFFIC);
        assertThatThrownBy(() -> Probe.ping(node, "**")).isInstanceOf(BusUnavailableException.class);
    }

    @Test
    void aNodeStartsConvergesAndStopsWithKafkaDown() {
        ConfigurableApplicationContext node = node(
                server,
                "deaf",
                "--spring.cloud.stream.default-binder=kafka",
                "--spring.kafka.bootstrap-servers=127.0.0.1:" + Io.freePort());
        server.awaitNodes(1);
        repo.commit("application.yml", "probe.value: second");

        assertThat(outcomes(server.webhook(WAIT))).containsExactly("applied [probe.value]");
        node.close();
        assertThat(server.nodes()).isEmpty();
    }

    @Test
    void aBrokerThatNeverAnswersDoesNotHoldUpTheStart() {
        Relay broker = closing(new Relay(server.brokerPort()));
        broker.set(Relay.State.SILENT);
        // With these time-outs, a start that waited for the broker would never end.
        ConfigurableApplicationContext node = node(
                server, "early", "--spring.rabbitmq.port=" + broker.port(), "--spring.rabbitmq.connection-timeout=1h");

        assertThat(Probe.value(node)).isEqualTo("first-secret");
        await().until(() -> broker.connections() > 0);
        assertThat(node.getBean(BusTransport.class).awaitListening(Duration.ZERO))
                .isFalse();

        broker.set(Relay.State.OPEN);
        assertThat(node.getBean(BusTransport.class).awaitListening(Duration.ofSeconds(60)))
                .isTrue();
    }

    @Test
    void aNodeCatchesUpAsSoonAsItsBrokerIsBack() {
        GitRepo own = repo("application.yml", "probe.value: one");
        Server patient =
                server().serving(own).with("--busbar.check-in-interval=1h").start();
        Relay broker = closing(new Relay(patient.brokerPort()));
        ConfigurableApplicationContext node = node(patient, "cut", "--spring.rabbitmq.port=" + broker.port());
        patient.awaitNodes(1);

        broker.set(Relay.State.CUT);
        own.commit("application.yml", "probe.value: two");
        Http.Reply verdict = patient.admin().post("/actuator/busrefresh?wait=500ms");
        assertThat(verdict.status()).isEqualTo(504);
        broker.set(Relay.State.OPEN);

        assertThat(outcomes(patient.admin().get(verdict.header("Location") + WAIT)))
                .containsExactly("applied [probe.value]");
        assertThat(Probe.value(node)).isEqualTo("two");
    }

    @Test
    void aNodeStartsFromItsSavedCopyAndCatchesUpLater() throws IOException {
        Relay link = closing(new Relay(server.port()));
        Path saved = folder("saved");
        String[] settings = {
            through(link, server.secret("node-token")),
            "--busbar.saved-config.dir=" + saved,
            "--spring.profiles.active=prod"
        };
        ConfigurableApplicationContext first = node(server, "saver", settings);
        server.awaitNodes(1);
        repo.commit("application.yml", "probe.value: second-secret");
        server.webhook(WAIT);
        repo.commit("application.yml", "probe: {value: refused, limit: many}");
        assertThat(server.webhook(WAIT).status()).isEqualTo(409);
        first.close();

        assertThat(files(saved)).hasSize(2).allSatisfy(file -> {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
            assertThat(Io.read(file)).doesNotContain("secret", "probe");
        });

        link.set(Relay.State.CUT);
        repo.commit("application.yml", "probe.value: third");
        server.webhook(WAIT);
        ConfigurableApplicationContext second = node(server, "saver", settings);

        assertThat(Probe.value(second)).isEqualTo("second-secret");
        assertThat(savedCopyInHealthAndMetrics(second)).containsExactly(true, 1.0);

        link.set(Relay.State.OPEN);
        await().until(() -> Probe.value(second).equals("third"));
        await().untilAsserted(
                        () -> assertThat(savedCopyInHealthAndMetrics(second)).containsExactly(false, 0.0));
    }

    @Test
    void aServerThatHangsDelaysAStartFromTheSavedCopyBySecondsAndNotMinutes() {
        Relay link = closing(new Relay(server.port()));
        String[] settings = {through(link, server.secret("node-token")), "--spring.profiles.active=prod"};
        node(server, "patient", settings).close();
        link.set(Relay.State.SILENT);

        CompletableFuture<ConfigurableApplicationContext> start =
                CompletableFuture.supplyAsync(() -> node(server, "patient", settings));

        await().until(start::isDone);
        assertThat(Probe.value(start.join())).isEqualTo("first-secret");
        link.set(Relay.State.CUT);
    }

    @Test
    void aRefusedTokenDoesNotFallBackOnTheSavedCopy() {
        GitRepo own = repo("application.yml", "probe.value: one");
        Server issuer = server().serving(own)
                .with("--busbar.security.tokens.team.token=soon-revoked")
                .start();
        Relay link = closing(new Relay(issuer.port()));
        node(issuer, "revoked", through(link, "soon-revoked")).close();
        link.set(Relay.State.CUT);
        node(issuer, "revoked", through(link, "soon-revoked")).close();

        link.switchTo(server.port());

        assertThatThrownBy(() -> node(issuer, "revoked", through(link, "soon-revoked")))
                .rootCause()
                .hasMessageContaining("401");
    }

    @Test
    void aDamagedCopyCostsOneWarning(CapturedOutput output) throws IOException {
        Relay link = closing(new Relay(server.port()));
        Path saved = folder("saved");
        String[] settings = {
            through(link, server.secret("node-token")).replace("=configserver", "=optional:configserver"),
            "--busbar.saved-config.dir=" + saved,
            "--spring.profiles.active=prod"
        };
        node(server, "damaged", settings).close();
        for (Path file : files(saved)) {
            byte[] bytes = Files.readAllBytes(file);
            bytes[bytes.length / 2] ^= 1;
            Files.write(file, bytes);
        }
        link.set(Relay.State.CUT);

        ConfigurableApplicationContext node = node(server, "damaged", settings);

        assertThat(Probe.value(node)).isEmpty();
        assertThat(output.getAll()).containsOnlyOnce("Ignoring the saved config in " + saved);
        link.set(Relay.State.OPEN);
        await().until(() -> Probe.value(node).equals("first-secret"));
    }

    @Test
    void aDiskThatCannotBeWrittenCostsOneWarning(CapturedOutput output) {
        Path underAFile = Io.write(folder("file"), "").resolve("saved");
        ConfigurableApplicationContext node = node(server, "readonly", "--busbar.saved-config.dir=" + underAFile);
        server.awaitNodes(1);
        repo.commit("application.yml", "probe.value: second");

        assertThat(server.webhook(WAIT).status()).isEqualTo(200);
        node.close();
        assertThat(output.getAll()).containsOnlyOnce("Cannot save the config in " + underAFile);
    }

    @Test
    void aNodeFailsOverToItsNextServerAddress() {
        Relay first = closing(new Relay(server.port()));
        ConfigurableApplicationContext node = node(
                server,
                "failover",
                "--spring.config.import=configserver:",
                "--spring.cloud.config.password=" + server.secret("node-token"),
                "--spring.cloud.config.uri=http://127.0.0.1:" + first.port() + ",http://127.0.0.1:" + server.port());
        server.awaitNodes(1);

        first.set(Relay.State.CUT);
        repo.commit("application.yml", "probe.value: second");

        assertThat(outcomes(server.webhook(WAIT))).containsExactly("applied [probe.value]");
        assertThat(Probe.value(node)).isEqualTo("second");
    }

    @Test
    void aPushWhoseWebhookWasLostArrivesWithThePoll() {
        ConfigurableApplicationContext node = node(server, "polled");
        server.awaitNodes(1);

        repo.commit("application.yml", "probe.value: unannounced");

        await().until(() -> Probe.value(node).equals("unannounced"));
    }

    @Test
    void aSilentNodeIsLostAndNoLongerExpectedButStillGetsWhatItMissed() {
        SimulatedNode node = SimulatedNode.started(server, "silent", "default", null);
        await().until(() -> server.nodes().stream()
                .anyMatch(known -> known.path("id").asString().equals(node.id())
                        && known.path("state").asString().equals("lost")));

        Http.Reply verdict = server.admin().post("/actuator/busrefresh" + WAIT);

        assertThat(verdict.status()).isEqualTo(200);
        assertThat(verdict.json().path("expected").asInt()).isZero();
        assertThat(node.hasTarget()).isTrue();
        node.signOff();
    }

    private static String through(Relay link, String token) {
        return "--spring.config.import=configserver:http://node:" + token + "@127.0.0.1:" + link.port();
    }

    private static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    private static List<Object> savedCopyInHealthAndMetrics(ApplicationContext node) {
        return List.of(
                node.getBean("busbarHealthIndicator", HealthIndicator.class)
                        .health()
                        .getDetails()
                        .get("savedCopy"),
                node.getBean(MeterRegistry.class)
                        .get("busbar.config.saved.copy")
                        .gauge()
                        .value());
    }
}
