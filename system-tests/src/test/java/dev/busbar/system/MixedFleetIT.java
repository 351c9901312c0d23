package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.busbar.fixture.Probe;
import dev.busbar.harness.Broker;
import dev.busbar.harness.Child;
import dev.busbar.harness.Fixture;
import dev.busbar.harness.GitHub;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import dev.busbar.harness.Stack;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Unmodified stock clients and servers beside Busbar, and the starter on older releases. */
class MixedFleetIT extends SystemTest {

    private final AtomicInteger versions = new AtomicInteger();
    private GitRepo repo;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = repo("application.yml", "probe.value: v0");
        server = server().serving(repo).start();
    }

    @ParameterizedTest
    @CsvSource({"3.5.16, 2025.0.0", "4.2.0, 2026.0.0"})
    void aStockClientRefreshesOnTheSameBusAndAppearsAsAcked(String boot, String cloud) {
        Fixture stock = probe(new Stack(boot, cloud).stockNode(), "legacy");
        ConfigurableApplicationContext starter = node(server, "modern");
        int logAtStart = stock.awaitStart().process().log().length();
        server.awaitNodes(1);

        String value = commit("application.yml");
        Http.Reply verdict = server.webhook(WAIT);
        assertThat(stock.ask("/await?" + value)).isEqualTo("ok");
        assertThat(Probe.value(starter)).isEqualTo(value);
        assertThat(verdict.json().path("expected").asInt()).isEqualTo(1);
        assertThat(texts(verdict.json().path("unverified"))).containsExactly("legacy");
        await().untilAsserted(() -> assertThat(outcomes(server.admin().get(verdict.header("Location"))))
                .containsExactly("acked", "applied [probe.value]"));
        assertThat(server.admin().get("/actuator/bustrace").text()).contains("\"outcome\":\"acked\"");

        value = commit("application.yml");
        stock.ask("/refresh");
        assertThat(stock.ask("/await?" + value)).isEqualTo("ok");
        await().until(() -> Probe.value(starter).equals(stock.ask("/values")));

        server.admin().post("/actuator/busevict" + WAIT, "{\"cache\": \"prices\"}");
        server.admin().post("/actuator/busevent" + WAIT, "{\"type\": \"PingEvent\"}");
        Probe.ping(starter, "**");
        await().until(() -> stock.ask("/pings").equals("2"));
        stock.ask("/ping?1");
        await().until(() ->
                starter.getBean(Probe.class).pings() == 3 && stock.ask("/pings").equals("3"));
        assertThat(stock.process().log().substring(logAtStart)).doesNotContain(" ERROR ", " WARN ");
    }

    @ParameterizedTest
    @CsvSource({"4.0.10, 2025.1.5", "4.1.3, 2025.1.5"})
    void theStarterRunsOnOlderReleases(String boot, String cloud) {
        Fixture node = probe(new Stack(boot, cloud).starterNode(), "older").awaitStart();
        server.awaitNodes(1);

        String value = commit("application.yml");
        assertThat(outcomes(server.webhook(WAIT))).containsExactly("applied [probe.value]");
        assertThat(node.ask("/values")).isEqualTo(value);
        assertThat(outcomes(server.admin().post("/actuator/busrefresh" + WAIT))).containsExactly("unchanged");
        assertThat(outcomes(server.admin().post("/actuator/busevent" + WAIT, "{\"type\": \"PingEvent\"}")))
                .containsExactly("applied");
        assertThat(node.process().log()).doesNotContain(" ERROR ");
        node.process().stop();
    }

    /** The steps of docs/migrating.md, with a relay as the load balancer. No client restarts, and none misses a change. */
    @Test
    void aStockSetUpMovesToBusbarAndBack() {
        assumeTrue(Broker.hasRabbit(), "rabbitmq-server is not on the PATH");
        Broker rabbit = closing(Broker.rabbit(folder("rabbit")));
        GitRepo config = repo("orders.yml", "probe.value: stock", "application.yml", "probe.limit: 1");
        List<String> shared = Stream.concat(
                        rabbit.settings().stream(),
                        Stream.of(
                                "--spring.cloud.config.server.git.uri=" + config.folder(),
                                "--spring.security.user.name=config",
                                "--spring.security.user.password=old-password",
                                "--spring.cloud.config.server.monitor.github.webhook-secret=hook"))
                .toList();
        Fixture old = closing(Fixture.stockServer(folder("stock"), Io.freePort(), Child.QUICK_START, shared))
                .awaitStart();
        Relay address = closing(new Relay(old.port()));
        Consumer<String> push = value -> {
            config.commit("orders.yml", "probe.value: " + value);
            // A new connection each time, since the relay drops them all when it switches.
            assertThat(GitHub.push(
                                    new Http("http://localhost:" + address.port(), List.of()),
                                    "hook",
                                    config.uri(),
                                    "orders.yml",
                                    "")
                            .status())
                    .isEqualTo(200);
        };
        Fixture client = closing(Fixture.probes(
                folder("client"),
                Stack.CURRENT.stockNode(),
                1,
                Child.QUICK_START,
                Stream.concat(
                                rabbit.settings().stream(),
                                Stream.of(
                                        "--spring.application.name=orders",
                                        "--spring.config.import=configserver:http://config:old-password@127.0.0.1:"
                                                + address.port()))
                        .toList()));
        Server busbar = server().on(rabbit)
                .with(shared.subList(rabbit.settings().size(), shared.size()).toArray(String[]::new))
                .start();
        client.awaitStart();
        assertThat(busbar.admin().get("/orders/default").json().path("propertySources"))
                .isEqualTo(old.http().get("/orders/default").json().path("propertySources"));

        address.switchTo(busbar.port());
        push.accept("through-busbar");
        assertThat(client.ask("/await?through-busbar")).isEqualTo("ok");

        ConfigurableApplicationContext moved = node(
                busbar,
                "orders",
                "--spring.config.import=" + busbar.configImport().replace(":" + busbar.port(), ":" + address.port()));
        busbar.awaitNodes(1);
        push.accept("mixed");
        assertThat(client.ask("/await?mixed")).isEqualTo("ok");
        await().until(() -> Probe.value(moved).equals("mixed"));

        address.switchTo(old.port());
        busbar.process().stop();
        push.accept("back-on-stock");
        assertThat(client.ask("/await?back-on-stock")).isEqualTo("ok");
        await().until(() -> Probe.value(moved).equals("back-on-stock"));
    }

    private Fixture probe(String classPath, String name) {
        return closing(Fixture.probes(folder(name), classPath, 1, Child.QUICK_START, clientSettings(server, name)));
    }

    private String commit(String file) {
        String value = "v" + versions.incrementAndGet();
        repo.commit(file, "probe.value: " + value);
        return value;
    }
}
