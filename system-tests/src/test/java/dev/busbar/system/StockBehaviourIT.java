package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.fixture.PingEvent;
import dev.busbar.fixture.Probe;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Server;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.bus.ServiceMatcher;
import org.springframework.cloud.bus.event.AckRemoteApplicationEvent;
import org.springframework.cloud.bus.event.EnvironmentChangeRemoteApplicationEvent;
import org.springframework.cloud.bus.event.RefreshRemoteApplicationEvent;
import org.springframework.cloud.bus.event.SentApplicationEvent;
import org.springframework.cloud.bus.event.ShutdownRemoteApplicationEvent;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;

/** What a Spring Cloud Bus user expects of a node, and the stock commands that a node now refuses. */
class StockBehaviourIT extends SystemTest {

    private GitRepo repo;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = repo("application.yml", "probe.value: one");
        server = server().serving(repo).start();
    }

    @Test
    void aRefreshPublishesTheStockEventsAndForceDoesSoWithoutAChange() {
        ConfigurableApplicationContext node = node(server, "listener");
        server.awaitNodes(1);
        List<ApplicationEvent> events = record(node);

        assertThat(outcomes(server.admin().post("/actuator/busrefresh" + WAIT))).containsExactly("unchanged");
        assertThat(events)
                .noneMatch(event ->
                        event instanceof EnvironmentChangeEvent || event instanceof RefreshScopeRefreshedEvent);

        repo.commit("listener.yml", "probe.value: two");
        server.admin().post("/actuator/busrefresh" + WAIT);
        assertThat(only(EnvironmentChangeEvent.class, events))
                .extracting(EnvironmentChangeEvent::getKeys)
                .containsExactly(Set.of("probe.value"));
        assertThat(only(RefreshScopeRefreshedEvent.class, events)).hasSize(1);

        assertThat(outcomes(server.admin().post("/actuator/busrefresh" + WAIT + "&force=true")))
                .containsExactly("applied");
        assertThat(only(RefreshScopeRefreshedEvent.class, events)).hasSize(2);
        await().until(() -> only(RefreshRemoteApplicationEvent.class, events).size() == 3);
    }

    @Test
    void aTracingApplicationGetsTheSentEventAndEveryNodesAck() {
        ConfigurableApplicationContext tracing = node(
                server,
                "tracing",
                "--spring.cloud.bus.trace.enabled=true",
                "--management.endpoints.web.exposure.include=*",
                "--spring.main.web-application-type=servlet",
                "--server.port=0");
        ConfigurableApplicationContext other = node(server, "other");
        server.awaitNodes(2);
        List<ApplicationEvent> events = record(tracing);

        Probe.ping(tracing, "**");

        await().untilAsserted(() -> assertThat(only(AckRemoteApplicationEvent.class, events))
                .extracting(AckRemoteApplicationEvent::getOriginService)
                .containsExactlyInAnyOrder(
                        tracing.getBean(NodeIdentity.class).id(),
                        other.getBean(NodeIdentity.class).id()));
        String id = only(PingEvent.class, events).get(0).getId();
        assertThat(only(AckRemoteApplicationEvent.class, events))
                .allMatch(ack -> ack.getAckId().equals(id) && ack.getEvent() == PingEvent.class);
        assertThat(only(SentApplicationEvent.class, events))
                .extracting(SentApplicationEvent::getId)
                .containsExactly(id);
    }

    @Test
    void envAndShutdownAreIgnoredUnlessTheApplicationTurnsThemOn() {
        ConfigurableApplicationContext sender = node(server, "sender");
        ConfigurableApplicationContext guarded = node(server, "guarded");
        ConfigurableApplicationContext willing = node(server, "willing", "--spring.cloud.bus.env.enabled=true");
        server.awaitNodes(3);
        String origin = sender.getBean(ServiceMatcher.class).getBusId();

        sender.publishEvent(new EnvironmentChangeRemoteApplicationEvent(
                this, origin, () -> "**", Map.of("probe.value", "set-over-the-bus")));
        sender.publishEvent(new ShutdownRemoteApplicationEvent(this, origin, () -> "**"));
        Probe.ping(sender, "**");

        await().until(() -> guarded.getBean(Probe.class).pings() == 1
                && willing.getBean(Probe.class).pings() == 1);
        assertThat(List.of(Probe.value(guarded), Probe.value(willing))).containsExactly("one", "set-over-the-bus");
        assertThat(List.of(guarded.isActive(), willing.isActive())).containsOnly(true);
    }

    @Test
    void theReceiptSaysWhenAListenerThrowsOrNothingHandlesAnEvent() {
        node(server, "picky");
        server.awaitNodes(1);

        Http.Reply thrown = server.admin()
                .post(
                        "/actuator/busevent" + WAIT,
                        "{\"type\": \"PingEvent\", \"payload\": {\"poison\": true, \"unknown\": 1}}");
        Http.Reply unknown = server.admin().post("/actuator/busevent" + WAIT, "{\"type\": \"NoSuchEvent\"}");

        assertThat(List.of(thrown.status(), unknown.status())).containsOnly(409);
        assertThat(outcomes(thrown)).containsExactly("failed");
        assertThat(thrown.text()).contains("IllegalStateException").doesNotContain("must stay on the node");
        assertThat(outcomes(unknown)).containsExactly("unsupported");
    }

    @Test
    void aDestinationAlsoMatchesTheConfigNamesOfANode() {
        node(server, "worker", "--spring.cloud.config.name=billing,shared");
        server.awaitNodes(1);

        assertThat(outcomes(server.admin().post("/actuator/busrefresh/shared" + WAIT)))
                .containsExactly("unchanged");
    }

    private static List<ApplicationEvent> record(ConfigurableApplicationContext node) {
        List<ApplicationEvent> events = new CopyOnWriteArrayList<>();
        node.addApplicationListener((ApplicationListener<ApplicationEvent>) events::add);
        return events;
    }

    private static <T> List<T> only(Class<T> type, List<ApplicationEvent> events) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
