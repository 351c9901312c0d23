package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.fixture.Probe;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Project;
import dev.busbar.harness.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** What system tests share: a scratch folder, nodes in this JVM, and the closing of whatever they start. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SystemTest {

    static final String WAIT = "?wait=60s";

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private final AtomicInteger folders = new AtomicInteger();
    private int openedForClass;
    Path scratch;

    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(25));
    }

    /** Under the build folder, so that the logs of a failed run can be read. */
    SystemTest() {
        scratch =
                Project.ROOT.resolve("system-tests/target/scratch/" + getClass().getSimpleName());
        Io.call(() -> FileSystemUtils.deleteRecursively(scratch));
    }

    Path folder(String name) {
        return scratch.resolve(folders.incrementAndGet() + "-" + name);
    }

    GitRepo repo(String... files) {
        GitRepo repo = GitRepo.init(folder("repo"));
        repo.commit(files);
        return repo;
    }

    Server server() {
        return closing(new Server(folder("server")));
    }

    /** Closes it after the test, or after the class if no test is running. */
    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    /** A probe in this JVM. Later settings replace earlier ones. */
    ConfigurableApplicationContext node(Server server, String name, String... settings) {
        return node(new SpringApplicationBuilder(Probe.class), server, name, settings);
    }

    ConfigurableApplicationContext node(
            SpringApplicationBuilder application, Server server, String name, String... settings) {
        Map<String, String> arguments = new LinkedHashMap<>();
        Stream.of(
                        clientSettings(server, name).stream(),
                        Stream.of(
                                "--spring.main.web-application-type=none",
                                "--spring.main.banner-mode=off",
                                "--server.address=127.0.0.1",
                                "--busbar.saved-config.dir=" + scratch.resolve("saved")),
                        Arrays.stream(settings))
                .flatMap(Function.identity())
                .forEach(setting -> arguments.put(setting.substring(0, setting.indexOf('=')), setting));
        return closing(application
                .registerShutdownHook(false)
                .run(arguments.values().stream()
                        .filter(setting -> !setting.endsWith("="))
                        .toArray(String[]::new)));
    }

    static List<String> clientSettings(Server server, String name) {
        return Stream.concat(
                        server.brokerSettings().stream(),
                        Stream.of(
                                "--spring.application.name=" + name, "--spring.config.import=" + server.configImport()))
                .toList();
    }

    /** The nodes' outcomes in a verdict, each with its keys. */
    static List<String> outcomes(Http.Reply verdict) {
        return verdict.json()
                .path("nodes")
                .valueStream()
                .map(node -> node.path("outcome").asString()
                        + (node.path("keys").isEmpty() ? "" : " " + texts(node.path("keys"))))
                .toList();
    }

    static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asString).toList();
    }

    /** The value that a client would get for a key, or null. */
    static String valueOf(Http.Reply environment, String key) {
        assertThat(environment.status()).as("%s", environment).isEqualTo(200);
        return environment
                .json()
                .path("propertySources")
                .valueStream()
                .map(source -> source.path("source"))
                .filter(source -> source.has(key))
                .map(source -> source.path(key).asString())
                .findFirst()
                .orElse(null);
    }

    @BeforeEach
    void markWhatTheClassOpened() {
        openedForClass = open.size();
    }

    @AfterEach
    void closeWhatTheTestOpened() throws Exception {
        while (open.size() > openedForClass) {
            open.pop().close();
        }
    }

    @AfterAll
    void closeEverything() throws Exception {
        openedForClass = 0;
        closeWhatTheTestOpened();
    }
}
