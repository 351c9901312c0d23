package dev.busbar.demo;

import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Project;
import dev.busbar.harness.Server;
import dev.busbar.harness.Shop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Starts a server and three shops, shows a push, an eviction and an event, and then stays up unless told {@code --once}. */
public final class Demo {

    private static final String WAIT = "?wait=10s";

    private final Server server;
    private final GitRepo repo;
    private final List<Shop> shops = new ArrayList<>();

    private Demo(Path scratch) {
        repo = GitRepo.copyOf(Project.ROOT.resolve("config-repo"), scratch.resolve("config-repo"));
        server = new Server(scratch.resolve("server"), port(8888), port(5672)).serving(repo);
        System.out.println("Starting the server on port " + server.port() + ", with its embedded broker on "
                + server.brokerPort() + " ...");
        server.start();
        System.out.println("Starting three nodes of example-service ...");
        for (int i = 1; i <= 3; i++) {
            shops.add(Shop.launch(scratch.resolve("shop-" + i), server, port(8080 + i)));
        }
        shops.forEach(Shop::awaitStart);
        server.awaitNodes(shops.size());
    }

    public static void main(String[] args) throws InterruptedException {
        Demo demo = new Demo(Path.of(args[0]));
        demo.tour();
        if (!List.of(args).contains("--once")) {
            demo.invite();
            new CountDownLatch(1).await();
        }
    }

    private static int port(int wanted) {
        int port = Io.portOrAnother(wanted);
        if (port != wanted) {
            System.out.println("Port " + wanted + " is taken; using " + port + " instead.");
        }
        return port;
    }

    private void tour() {
        Path orders = repo.folder().resolve("orders.yml");
        repo.commit("orders.yml", Io.read(orders).replaceFirst("greeting: .*", "greeting: Good morning"));
        show("1. Commit a new greeting, and send the webhook", server.webhook(WAIT), "/shop");

        shops.forEach(shop -> shop.http().get("/prices/42"));
        show(
                "2. Evict product 42 from the cache, so that each node loads it a second time",
                server.admin().post("/actuator/busevict" + WAIT, "{\"cache\": \"prices\", \"keys\": [\"42\"]}"),
                "/prices/42");

        show(
                "3. Publish a custom event",
                server.admin()
                        .post("/actuator/busevent" + WAIT, "{\"type\": \"PingEvent\", \"payload\": {\"key\": 7}}"),
                "/shop");
    }

    private void show(String title, Http.Reply verdict, String proof) {
        System.out.printf("%n%s%n%n", title);
        String row = "   %-27s %-10s %-9s %5s  %s%n";
        System.out.printf(row, "NODE", "OUTCOME", "REVISION", "MS", "KEYS");
        for (JsonNode node : verdict.json().path("nodes")) {
            System.out.printf(
                    row,
                    node.path("id").asString(),
                    node.path("outcome").asString(),
                    node.path("revision").asString("-"),
                    node.path("millis").asLong(),
                    node.path("keys").isEmpty()
                            ? "-"
                            : node.path("keys")
                                    .valueStream()
                                    .map(JsonNode::asString)
                                    .collect(Collectors.joining(", ")));
        }
        System.out.printf(
                "   HTTP %d. GET %s on a node now gives %s%n",
                verdict.status(), proof, shops.get(0).http().get(proof).text());
        if (verdict.status() != 200
                || verdict.json().path("counts").path("applied").asInt() != shops.size()) {
            throw new IllegalStateException("Not every node applied it: " + verdict);
        }
    }

    private void invite() {
        System.out.print("""

                Everything is still running. In another terminal:

                   AUTH="Authorization: Bearer $(cat '%1$s')"
                   curl -H "$AUTH" %2$s/busbar/api/nodes
                   curl -H "$AUTH" %2$s/orders/default

                   # A value that the nodes reject:
                   echo 'shop.discount-percent=200' > '%3$s/orders.properties'
                   git -C '%3$s' add --all
                   git -C '%3$s' -c user.name=demo -c user.email=demo@example.com commit -m 'Give too much away'
                   curl -H "$AUTH" -X POST '%2$s/actuator/busrefresh?wait=10s'
                   curl %4$s/shop

                   curl -H "$AUTH" '%2$s/actuator/busevict/orders?wait=10s' -d '{"cache": "prices"}'
                   curl -H "$AUTH" '%2$s/actuator/busevent?wait=10s' -d '{"type": "PingEvent", "payload": {"key": 8}}'
                   curl -H "$AUTH" %2$s/actuator/bustrace

                Ctrl-C stops everything.
                """.formatted(
                        server.data().resolve("admin-token"),
                        server.anonymous().base(),
                        repo.folder(),
                        shops.get(0).http().base()));
    }
}
