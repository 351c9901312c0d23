package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.busbar.fixture.Probe;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** Back ends that run through their stock classes, and registration in Eureka. Vault and Eureka are mocks of their HTTP APIs. */
class BackEndsIT extends SystemTest {

    @Test
    void theNativeBackEndRefreshesWithReceiptsAndTheServerCanRegisterInEureka() {
        List<String> registrations = new CopyOnWriteArrayList<>();
        MockServer eureka = closing(MockServer.answering(exchange -> {
            registrations.add(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath());
            return MockServer.Answer.of(204, "");
        }));
        Path file = Io.write(folder("files").resolve("orders.yml"), "probe.value: one");
        Server server = server().with(
                        "--spring.profiles.active=native",
                        "--spring.cloud.config.server.native.search-locations=file:" + file.getParent(),
                        "--eureka.client.enabled=true",
                        "--eureka.client.service-url.defaultZone=" + eureka.uri() + "/eureka")
                .start();

        assertThatARefreshArrives(server, () -> Io.write(file, "probe.value: two"));
        assertThat(server.admin().get("/orders/default/main/orders.yml").text()).isEqualTo("probe.value: two");
        await().until(() -> registrations.contains("POST /eureka/apps/BUSBAR"));
    }

    @Test
    void theJdbcBackEndRefreshesWithReceipts() {
        String url = "jdbc:sqlite:" + Io.write(folder("database").resolve("config.db"), "");
        execute(url, "CREATE TABLE properties (application, profile, label, \"KEY\", \"VALUE\")");
        execute(url, "INSERT INTO properties VALUES ('orders', 'default', 'master', 'probe.value', 'one')");
        Server server = server().with("--spring.profiles.active=jdbc", "--spring.datasource.url=" + url)
                .start();

        assertThatARefreshArrives(server, () -> execute(url, "UPDATE properties SET \"VALUE\" = 'two'"));
    }

    @Test
    void aCompositeOfVaultAndGitNeverSharesAReplyBetweenConfigTokens() {
        Map<String, String> values = new ConcurrentHashMap<>(Map.of("token-a", "one", "token-b", "other"));
        MockServer vault = closing(MockServer.answering(exchange ->
                exchange.getRequestURI().getPath().endsWith("/orders")
                        ? MockServer.Answer.of(
                                200,
                                "{\"data\": {\"probe.value\": \""
                                        + values.get(
                                                exchange.getRequestHeaders().getFirst("X-Vault-Token")) + "\"}}")
                        : MockServer.Answer.of(404, "{}")));
        String composite = "--spring.cloud.config.server.composite";
        Server server = server().with(
                        "--spring.profiles.active=composite",
                        composite + "[0].type=vault",
                        composite + "[0].host=127.0.0.1",
                        composite + "[0].port=" + vault.port(),
                        composite + "[1].type=git",
                        composite + "[1].uri="
                                + repo("application.yml", "probe.limit: 7").folder())
                .start();

        for (String token : List.of("token-a", "token-b", "token-a")) {
            Http.Reply reply = server.admin().with("X-Config-Token", token).get("/orders/default");
            assertThat(List.of(valueOf(reply, "probe.value"), valueOf(reply, "probe.limit")))
                    .containsExactly(values.get(token), "7");
        }
        assertThatARefreshArrives(server, () -> values.put("token-a", "two"), "--spring.cloud.config.token=token-a");
    }

    private void assertThatARefreshArrives(Server server, Runnable changeToTwo, String... settings) {
        ConfigurableApplicationContext node = node(server, "orders", settings);
        server.awaitNodes(1);
        assertThat(Probe.value(node)).isEqualTo("one");

        changeToTwo.run();

        assertThat(outcomes(server.webhook(WAIT))).containsExactly("applied [probe.value]");
        assertThat(Probe.value(node)).isEqualTo("two");
        assertThat(outcomes(server.admin().post("/actuator/busrefresh" + WAIT))).containsExactly("unchanged");
    }

    private static void execute(String url, String sql) {
        Io.call(() -> {
            try (Connection connection = DriverManager.getConnection(url);
                    Statement statement = connection.createStatement()) {
                return statement.execute(sql);
            }
        });
    }
}
