package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.busbar.fixture.Probe;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cloud.context.encrypt.EncryptorFactory;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.PropertySource;
import org.springframework.security.crypto.encrypt.TextEncryptor;

/** Refreshes that involve more than a value from the server: other imports, and files that come and go. */
class ImportsIT extends SystemTest {

    private GitRepo repo;
    private Server server;

    @BeforeAll
    void startServer() {
        repo = repo("application.yml", "probe.value: shared");
        server = server().serving(repo)
                .with("--spring.cloud.config.server.encrypt.enabled=false")
                .start();
        server.webhook(WAIT);
    }

    @Test
    void busrefreshReadsALocalFileAndAConfigTreeAgain() throws IOException {
        Path file = Io.write(folder("local").resolve("extra.properties"), "probe.items.file=one");
        Path leaf = Io.write(folder("tree").resolve("probe.items.tree"), "one");
        ConfigurableApplicationContext node = started(
                "local",
                "--spring.config.import=" + server.configImport() + ",optional:file:" + file + ",configtree:"
                        + leaf.getParent() + "/");

        Io.write(file, "probe.items.file=two");
        Io.write(leaf, "two");
        assertThat(outcomes(refresh())).containsExactly("applied [probe.items.file, probe.items.tree]");
        assertThat(items(node)).isEqualTo(Map.of("file", "two", "tree", "two"));
        assertThat(outcomes(refresh())).containsExactly("unchanged");

        Files.delete(file);
        assertThat(outcomes(refresh())).containsExactly("applied [probe.items.file]");
        assertThat(items(node)).containsOnlyKeys("tree");
    }

    @Test
    void anOptionalImportThatCannotBeReadRemovesNothingAndIsTriedAgain() {
        RemoteImport.CONTENT.set(Map.of("probe.items.password", "one"));
        ConfigurableApplicationContext node =
                started("remote", "--spring.config.import=" + server.configImport() + ",optional:remote:");

        RemoteImport.CONTENT.set(null);
        repo.commit("remote.yml", "probe.value: new");
        Http.Reply verdict = refresh();

        assertThat(verdict.status()).isEqualTo(409);
        assertThat(outcomes(verdict)).containsExactly("failed");
        assertThat(items(node)).containsEntry("password", "one");
        assertThat(Probe.value(node)).isEqualTo("shared");

        RemoteImport.CONTENT.set(Map.of("probe.items.password", "two"));
        await().until(() -> Probe.value(node).equals("new"));
        await().until(() -> "two".equals(items(node).get("password")));
    }

    @Test
    void theNodesOwnRefreshIsJustAsSafe() {
        Relay link = closing(new Relay(server.port()));
        Path file = Io.write(folder("local").resolve("extra.properties"), "probe.limit=1");
        ConfigurableApplicationContext node = started(
                "own",
                "--spring.main.web-application-type=servlet",
                "--server.port=0",
                "--management.endpoints.web.exposure.include=refresh,health",
                "--spring.config.import=optional:"
                        + server.configImport().replace(":" + server.port(), ":" + link.port()) + ",file:" + file);
        Http http = Http.to(node.getEnvironment().getProperty("local.server.port", int.class))
                .with("Content-Type", "application/json");

        Io.write(file, "probe.limit=2");
        assertThat(http.post("/actuator/refresh").text()).isEqualTo("[\"probe.limit\"]");

        Io.write(file, "probe.limit=many");
        assertThat(http.post("/actuator/refresh").status()).isEqualTo(500);
        assertThat(node.getEnvironment().getProperty("probe.limit")).isEqualTo("2");
        assertThat(http.get("/actuator/health").status()).isEqualTo(200);

        Io.write(file, "probe.limit=3");
        link.set(Relay.State.CUT);
        assertThatThrownBy(node.getBean(ContextRefresher.class)::refresh).hasMessageContaining("unreachable");
        assertThat(Probe.value(node)).isEqualTo("shared");
        assertThat(node.getBean(Probe.Settings.class).getLimit()).isEqualTo(2);
        link.set(Relay.State.OPEN);
    }

    @Test
    void aValueThatTheNodeDecryptsIsRefreshed() {
        TextEncryptor cipher = new EncryptorFactory().create("node-key");
        repo.commit("sealed.yml", "probe.value: '{cipher}" + cipher.encrypt("one") + "'");
        server.webhook(WAIT);
        ConfigurableApplicationContext node = started("sealed", "--encrypt.key=node-key");

        repo.commit("sealed.yml", "probe.value: '{cipher}" + cipher.encrypt("two") + "'");
        server.webhook(WAIT);
        assertThat(Probe.value(node)).isEqualTo("two");

        repo.commit("sealed.yml", "probe.value: plain");
        server.webhook(WAIT);
        assertThat(Probe.value(node)).isEqualTo("plain");
    }

    @Test
    void aCommitThatIsHeldForAProfileReachesNoPartOfARunningOrAStartingNode() {
        repo.commit("held.yml", "probe.value: old", "held-prod.yml", "probe.limit: 1");
        server.webhook(WAIT);
        ConfigurableApplicationContext running = started("held", "--spring.profiles.active=prod");
        repo.commit(
                "held.yml", "probe.value: new", "held.properties", "probe.items.added=1", "held-prod.yml", "probe: [");

        assertThat(server.webhook(WAIT).status()).isEqualTo(409);
        assertThat(outcomes(refresh())).containsExactly("unchanged");
        ConfigurableApplicationContext starting =
                node(server, "held", "--spring.profiles.active=prod", "--spring.cloud.bus.refresh.enabled=false");

        assertThat(List.of(running, starting)).allSatisfy(node -> {
            assertThat(Probe.value(node)).isEqualTo("old");
            assertThat(items(node)).isEmpty();
        });
        assertThat(valueOf(server.admin().get("/held/dev"), "probe.value")).isEqualTo("new");
        repo.commit("held-prod.yml", "probe.limit: 2");
        server.webhook(WAIT);
        assertThat(Probe.value(running)).isEqualTo("new");
    }

    @Test
    void aNodeWhoseBranchIsDeletedFallsBackOnItsNextLabel() {
        repo.commit("branched.yml", "probe.value: on-the-branch");
        repo.git("branch", "feature");
        repo.commit("branched.yml", "probe.value: on-main");
        server.webhook(WAIT);
        ConfigurableApplicationContext node = started("branched", "--spring.cloud.config.label=feature,main");
        assertThat(Probe.value(node)).isEqualTo("on-the-branch");

        repo.git("branch", "-D", "feature");

        assertThat(outcomes(server.webhook(WAIT))).containsExactly("applied [probe.value]");
        assertThat(Probe.value(node)).isEqualTo("on-main");
    }

    @Test
    void aWebhookForACommitThatARefreshHasAlreadyCarriedGetsThatVerdict() {
        started("early");
        for (String destination : List.of("", "/early")) {
            repo.commit("early.yml", "probe.limit: many" + destination);
            assertThat(server.admin()
                            .post("/actuator/busrefresh" + destination + WAIT)
                            .status())
                    .isEqualTo(409);

            assertThat(outcomes(server.webhook(WAIT))).containsExactly("rejected [probe.limit]");
        }
    }

    @Test
    void announcementsThatPileUpCollapseAndASlowRefreshDelaysNoEviction() throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        List<String> seen = new CopyOnWriteArrayList<>();
        ConcurrentMapCacheManager caches = new ConcurrentMapCacheManager("prices");
        ConfigurableApplicationContext node = node(
                new SpringApplicationBuilder(Probe.class)
                        .initializers((GenericApplicationContext context) ->
                                context.registerBean(CacheManager.class, () -> caches)),
                server,
                "slow");
        server.awaitNodes(1);
        node.addApplicationListener(event -> {
            if (event instanceof EnvironmentChangeEvent) {
                seen.add(node.getEnvironment().getProperty("probe.value"));
                entered.countDown();
                Io.call(() -> release.await(1, TimeUnit.MINUTES));
            }
        });
        repo.commit("slow.yml", "probe.value: v1");
        server.webhook("?wait=0s");
        assertThat(entered.await(1, TimeUnit.MINUTES)).isTrue();
        List<String> events = IntStream.rangeClosed(2, 5)
                .mapToObj(version -> {
                    repo.commit("slow.yml", "probe.value: v" + version);
                    return server.webhook("?wait=0s").header("Location");
                })
                .toList();

        assertThat(outcomes(server.admin().post("/actuator/busevict" + WAIT, "{\"cache\": \"prices\"}")))
                .containsExactly("applied");
        release.countDown();

        events.forEach(event ->
                assertThat(outcomes(server.admin().get(event + WAIT))).containsExactly("applied [probe.value]"));
        assertThat(seen).containsExactly("v1", "v5");
    }

    @Test
    void afterAnySeriesOfCommitsANodeHasTheSourcesAndBeansOfAFreshOne() throws IOException {
        String[] settings = {"--spring.profiles.active=prod", "--probe.items.k0=from-the-command-line"};
        ConfigurableApplicationContext node = started("series", settings);
        List<String> files = List.of(
                "series.yml", "series-prod.yml", "series.properties", "series-default.yml", "imported/extra.yml");
        Random random = new Random(20270105);
        for (int commit = 1; commit <= 40; commit++) {
            String file = files.get(random.nextInt(files.size()));
            if (random.nextInt(4) == 0) {
                Files.deleteIfExists(repo.folder().resolve(file));
                repo.commit();
            } else {
                repo.commit(file, randomFile(file, random));
            }
            assertThat(server.webhook(WAIT).status()).isEqualTo(200);
            if (commit % 5 == 0) {
                try (ConfigurableApplicationContext fresh = node(server, "series", settings)) {
                    assertThat(items(node)).as("after commit %d", commit).isEqualTo(items(fresh));
                    // A commit that changes nothing in effect is not sent, and may leave a source that has no say.
                    refresh();
                    assertThat(sourceNames(node)).as("after commit %d", commit).isEqualTo(sourceNames(fresh));
                }
            }
        }
    }

    private static String randomFile(String file, Random random) {
        Supplier<String> keys = () -> random.ints(2, 0, 6)
                .distinct()
                .mapToObj(key -> "probe.items.k" + key + ": v" + random.nextInt(100) + "\n")
                .collect(Collectors.joining());
        if (!file.equals("series.yml")) {
            return keys.get();
        }
        return keys.get()
                + (random.nextBoolean() ? "spring.config.import: optional:imported/extra.yml\n" : "")
                + (random.nextBoolean()
                        ? "---\nspring.config.activate.on-profile: " + (random.nextBoolean() ? "prod" : "default")
                                + "\n" + keys.get()
                        : "");
    }

    private ConfigurableApplicationContext started(String name, String... settings) {
        ConfigurableApplicationContext node = node(server, name, settings);
        server.awaitNodes(1);
        return node;
    }

    private Http.Reply refresh() {
        return server.admin().post("/actuator/busrefresh" + WAIT);
    }

    private static Map<String, String> items(ApplicationContext node) {
        return Map.copyOf(node.getBean(Probe.Settings.class).getItems());
    }

    private static List<String> sourceNames(ConfigurableApplicationContext node) {
        return node.getEnvironment().getPropertySources().stream()
                .map(PropertySource::getName)
                .toList();
    }
}
