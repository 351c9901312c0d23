package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.busbar.harness.Broker;
import dev.busbar.harness.Child;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Project;
import dev.busbar.harness.Server;
import dev.busbar.harness.Shop;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The main job, with the server's jar and the example service's jar as processes, on each broker. */
class MainJobIT extends SystemTest {

    private Server server;
    private GitRepo repo;
    private Shop dev;
    private Shop prod;

    @ParameterizedTest
    @ValueSource(strings = {"embedded", "rabbit", "kafka"})
    void aPushAnEvictionAndAnEventReachEveryNode(String broker) {
        assumeTrue(!broker.equals("rabbit") || Broker.hasRabbit(), "rabbitmq-server is not on the PATH");
        repo = GitRepo.copyOf(Project.ROOT.resolve("config-repo"), folder("repo"));
        server = server().serving(repo);
        if (!broker.equals("embedded")) {
            server.on(closing(broker.equals("rabbit") ? Broker.rabbit(folder(broker)) : Broker.kafka(folder(broker))));
        }
        server.start();
        dev = closing(Shop.launch(folder("dev"), server, Io.freePort()));
        prod = closing(Shop.launch(folder("prod"), server, Io.freePort(), "--spring.profiles.active=prod"));
        dev.awaitStart();
        prod.awaitStart();
        server.awaitNodes(2);

        refreshesByHand();
        followsAWebhook();
        evicts();
        publishesEvents();

        assertThat(server.anonymous().get("/actuator/health").status()).isEqualTo(200);
        for (Child process : List.of(server.process(), dev.process(), prod.process())) {
            assertThat(process.log())
                    .doesNotContain(
                            " ERROR ",
                            server.secret("node-token"),
                            server.secret("admin-token"),
                            server.secret("webhook-secret"));
        }
        assertThat(prod.process().log())
                .containsPattern(
                        (broker.equals("kafka") ? "groupId=" : "springCloudBus.") + "orders.prod." + prod.port());
        prod.process().stop();
        assertThat(server.nodes()).hasSize(1);
    }

    private void refreshesByHand() {
        repo.commit("orders.yml", "shop.greeting: Hi");
        Http.Reply verdict = server.admin().post("/actuator/busrefresh/orders:prod:**" + WAIT);

        assertThat(outcomes(verdict)).containsExactly("applied [shop.greeting]");
        assertThat(shop(prod, "greeting")).isEqualTo("Hi");
        assertThat(shop(dev, "greeting")).isEqualTo("Hello");
        assertThat(server.nodes())
                .extracting(node -> node.path("state").asString())
                .containsExactlyInAnyOrder("behind", "current");
    }

    private void followsAWebhook() {
        String commit = repo.commit("orders.yml", "shop.greeting: Welcome");
        Http.Reply verdict = server.webhook(WAIT);

        assertThat(verdict.status()).isEqualTo(200);
        assertThat(outcomes(verdict))
                .hasSize(2)
                .allMatch(outcome -> outcome.startsWith("applied") && outcome.contains("shop.greeting"));
        assertThat(verdict.json().at("/nodes/0/revision").asString()).isEqualTo(commit.substring(0, 7));
        assertThat(List.of(shop(dev, "greeting"), shop(prod, "greeting"))).containsOnly("Welcome");

        repo.commit("orders-prod.yml", "shop.discount-percent: 987654");
        Http.Reply rejection = server.webhook(WAIT);

        assertThat(rejection.status()).isEqualTo(409);
        assertThat(rejection.json().path("counts").toString()).isEqualTo("{\"rejected\":1}");
        assertThat(rejection.text())
                .contains("shop.discount-percent", "orders-prod.yml:1")
                .doesNotContain("987654");
        assertThat(shop(prod, "discountPercent")).isEqualTo("5");
    }

    private void evicts() {
        List.of(dev, prod)
                .forEach(shop -> List.of(42, 43).forEach(product -> shop.http().get("/prices/" + product)));
        Http.Reply verdict =
                server.admin().post("/actuator/busevict/orders" + WAIT, "{\"cache\": \"prices\", \"keys\": [\"42\"]}");

        assertThat(outcomes(verdict)).containsExactly("applied", "applied");
        for (Shop shop : List.of(dev, prod)) {
            assertThat(shop.http().get("/prices/42").json().path("load").asInt())
                    .isEqualTo(3);
            assertThat(shop.http().get("/prices/43").json().path("load").asInt())
                    .isEqualTo(2);
        }
    }

    private void publishesEvents() {
        Http.Reply verdict = server.admin()
                .post("/actuator/busevent" + WAIT, "{\"type\": \"PingEvent\", \"payload\": {\"key\": 1}}");

        assertThat(outcomes(verdict)).containsExactly("applied", "applied");
        assertThat(List.of(shop(dev, "lastPing"), shop(prod, "lastPing"))).containsOnly("1");
        assertThat(dev.http().get("/actuator/bustrace").text())
                .contains(verdict.json().path("id").asString());

        dev.http().post("/pings/2");

        await().until(() -> shop(prod, "lastPing").equals("2"));
    }

    private static String shop(Shop shop, String field) {
        return shop.http().get("/shop").json().path(field).asString();
    }
}
