package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.fixture.Probe;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.config.client.ConfigServerInstanceProvider;
import org.springframework.cloud.stream.binder.Binding;
import org.springframework.cloud.stream.binder.BindingCreatedEvent;
import org.springframework.cloud.stream.function.StreamBridge;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Applications that are set up in many ways. In each, the bus works and so does the application. */
class GoodGuestIT extends SystemTest {

    private final AtomicInteger versions = new AtomicInteger();
    private GitRepo repo;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = repo("application.yml", "probe.value: v0");
        server = server().serving(repo).start();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--spring.jackson.property-naming-strategy=SNAKE_CASE --spring.jackson.deserialization.fail-on-unknown-properties=true --spring.jackson.serialization.wrap-root-value=true",
                "--spring.cloud.stream.default.group=workers --spring.cloud.stream.default.consumer.partitioned=true --spring.cloud.stream.default.content-type=text/plain",
                "--spring.main.lazy-initialization=true",
                "--spring.main.web-application-type=reactive --server.port=0",
                "--spring.main.web-application-type=servlet --server.port=0",
                "--spring.main.web-application-type=none",
                "--spring.cloud.bus.id=guest:fixed",
                "--spring.cloud.function.definition=busConsumer",
                "--spring.cloud.stream.default-binder=kafka --spring.cloud.stream.bindings.springCloudBusInput.binder=rabbit",
            })
    void theBusWorksWith(String settings) {
        assertThatTheBusWorks(() -> node(server, "guest", settings.split(" ")));
    }

    @Test
    void theBusWorksWithBootstrapYml() {
        Path bootstrap = Io.write(
                folder("bootstrap").resolve("bootstrap.yml"),
                "spring.cloud.config.uri: " + server.configImport().replace("configserver:", ""));

        assertThatTheBusWorks(() -> node(
                server,
                "guest",
                "--spring.config.import=",
                "--spring.cloud.bootstrap.enabled=true",
                "--spring.cloud.bootstrap.location=file:" + bootstrap));
    }

    @Test
    void theBusWorksWhenTheServerIsFoundByDiscovery() {
        ServiceInstance found = new DefaultServiceInstance(
                "1",
                "configserver",
                "127.0.0.1",
                server.port(),
                false,
                Map.of("user", "node", "password", server.secret("node-token")));

        assertThatTheBusWorks(() -> node(
                new SpringApplicationBuilder(Probe.class)
                        .addBootstrapRegistryInitializer(registry -> registry.register(
                                ConfigServerInstanceProvider.Function.class, context -> id -> List.of(found))),
                server,
                "guest",
                "--spring.config.import=configserver:",
                "--spring.cloud.config.discovery.enabled=true"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--spring.cloud.function.definition=work",
                "--spring.cloud.function.definition=work;busConsumer",
                "--spring.cloud.function.definition="
            })
    void theApplicationsOwnFunctionStillGetsItsMessages(String definition) {
        List<ConfigurableApplicationContext> nodes = assertThatTheBusWorks(() -> node(
                new SpringApplicationBuilder(Probe.class, Worker.class),
                server,
                "guest",
                definition,
                "--spring.cloud.stream.bindings.work-in-0.destination=jobs"));

        nodes.get(0).getBean(StreamBridge.class).send("jobs", "a job");

        await().until(() -> nodes.get(1).getBean(Worker.class).jobs.contains("a job"));
    }

    @Test
    void aLoneFunctionBeanIsNotBoundAndTheBusQueuesAreNamedAfterTheNode() {
        List<String> bindings = new CopyOnWriteArrayList<>();
        ApplicationListener<ApplicationEvent> recorder = event -> {
            if (event instanceof BindingCreatedEvent created) {
                bindings.add(String.valueOf(
                        ((Binding<?>) created.getSource()).getExtendedInfo().get("bindingDestination")));
            }
        };
        ConfigurableApplicationContext node =
                node(new SpringApplicationBuilder(Probe.class, Worker.class).listeners(recorder), server, "guest");
        server.awaitNodes(1);

        String name = node.getBean(NodeIdentity.class).id().replace(':', '.');
        assertThat(bindings)
                .noneMatch(binding -> binding.contains("work-in-0"))
                .anyMatch(binding -> binding.contains("springCloudBus." + name)
                        && binding.contains("springCloudBus.control." + name));
    }

    /** Two nodes both take a push, an operator's event and each other's event, once. */
    private List<ConfigurableApplicationContext> assertThatTheBusWorks(Supplier<ConfigurableApplicationContext> start) {
        List<ConfigurableApplicationContext> nodes = List.of(start.get(), start.get());
        server.awaitNodes(2);
        String value = "v" + versions.incrementAndGet();
        repo.commit("application.yml", "probe.value: " + value);

        assertThat(outcomes(server.webhook(WAIT))).containsExactly("applied [probe.value]", "applied [probe.value]");
        assertThat(nodes).extracting(Probe::value).containsOnly(value);

        Probe.ping(nodes.get(0), "guest");
        await().until(() -> nodes.get(1).getBean(Probe.class).pings() > 0);
        assertThat(outcomes(server.admin().post("/actuator/busevent/guest" + WAIT, "{\"type\": \"PingEvent\"}")))
                .containsExactly("applied", "applied");
        assertThat(nodes).extracting(node -> node.getBean(Probe.class).pings()).containsOnly(2);
        return nodes;
    }

    static class Worker {

        final List<String> jobs = new CopyOnWriteArrayList<>();

        @Bean
        Consumer<String> work() {
            return jobs::add;
        }
    }
}
