package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.netflix.appinfo.ApplicationInfoManager;
import com.netflix.appinfo.InstanceInfo;
import com.netflix.discovery.EurekaClient;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

class EurekaTest {

    private final List<String> calls = new CopyOnWriteArrayList<>();
    private HttpServer registry;
    private Node node;

    @BeforeEach
    void register() throws IOException {
        registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", this::answer);
        registry.start();
        node = Node.start(
                List.of(Shop.class, Everything.class),
                List.of(Node.file(Node.MAIN, "eureka.instance.metadata-map.colour=red")),
                "--spring.application.name=shop",
                "--spring.cloud.bus.enabled=false",
                "--eureka.client.enabled=true",
                "--eureka.client.fetch-registry=false",
                "--eureka.instance.hostname=localhost",
                "--eureka.client.service-url.defaultZone=http://127.0.0.1:"
                        + registry.getAddress().getPort() + "/eureka/");
        await().until(() -> calls.contains("UP red"));
    }

    @AfterEach
    void stop() {
        node.close();
        registry.stop(0);
    }

    @Test
    void anUnrelatedChangeNeverTakesTheClientOutOfTheRegistry() {
        Object client = node.target(EurekaClient.class);
        List<Object> statusChanges = new CopyOnWriteArrayList<>();
        node.bean(ApplicationInfoManager.class)
                .registerStatusChangeListener(new ApplicationInfoManager.StatusChangeListener() {
                    @Override
                    public String getId() {
                        return "test";
                    }

                    @Override
                    public void notify(com.netflix.discovery.StatusChangeEvent event) {
                        statusChanges.add(event);
                    }
                });

        Result result = node.commit(
                "eureka.instance.metadata-map.colour=red",
                "shop.name=new",
                "greeter.text=new",
                "spring.jackson.time-zone=UTC");

        assertThat(result.outcome()).isEqualTo(Outcome.APPLIED);
        assertThat(node.events).hasAtLeastOneElementOfType(RefreshScopeRefreshedEvent.class);
        assertThat(node.target(EurekaClient.class)).isSameAs(client);
        assertThat(statusChanges).isEmpty();
        assertThat(calls).containsOnly("UP red");
    }

    @Test
    void aRebuiltClientRegistersAfterTheOldOneHasCancelled() {
        assertThat(node.commit("eureka.instance.metadata-map.colour=blue"))
                .isEqualTo(new Result(
                        Outcome.APPLIED, List.of("eureka.instance.metadata-map.colour"), List.of(), List.of()));
        awaitRegistration("UP blue");

        calls.clear();
        assertThat(node.apply(node.sources(), true)).isEqualTo(Result.of(Outcome.APPLIED));
        awaitRegistration("UP blue");

        calls.clear();
        assertThat(node.commit("eureka.instance.metadata-map.colour=green", "greeter.text=boom")
                        .outcome())
                .isEqualTo(Outcome.REJECTED);
        awaitRegistration("UP blue");
    }

    private void awaitRegistration(String expected) {
        assertThat(calls).contains("DELETE");
        await().untilAsserted(() -> assertThat(calls).last().isEqualTo(expected));
        assertThat(node.bean(ApplicationInfoManager.class).getInfo().getStatus())
                .isEqualTo(InstanceInfo.InstanceStatus.UP);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String method = exchange.getRequestMethod();
            if (method.equals("POST")) {
                JsonNode instance =
                        new ObjectMapper().readTree(exchange.getRequestBody()).get("instance");
                calls.add(instance.get("status").asString() + " "
                        + instance.get("metadata").get("colour").asString());
            } else if (method.equals("DELETE")) {
                calls.add(method);
            }
            exchange.sendResponseHeaders(method.equals("POST") ? 204 : 200, -1);
        }
    }

    @EnableAutoConfiguration
    static class Everything {}
}
