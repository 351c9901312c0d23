package dev.busbar.harness;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The server's jar as a process. It can be killed and started again on the same ports and data. */
public final class Server implements AutoCloseable {

    private final Path folder;
    private final int port;
    private final int brokerPort;
    private final List<String> arguments = new ArrayList<>();
    private List<String> options = Child.QUICK_START;
    private @Nullable Broker broker;
    private @Nullable Child process;

    /** @param folder its working directory, which gets its data folder */
    public Server(Path folder) {
        this(folder, Io.freePort(), Io.freePort());
    }

    public Server(Path folder, int port, int brokerPort) {
        this.folder = folder;
        this.port = port;
        this.brokerPort = brokerPort;
        arguments.addAll(List.of(
                "-jar",
                Project.jar("bus-server").toString(),
                "--server.address=127.0.0.1",
                "--server.port=" + port,
                "--busbar.embedded.port=" + brokerPort));
    }

    public Server with(String... settings) {
        arguments.addAll(List.of(settings));
        return this;
    }

    public Server serving(GitRepo repo) {
        return with("--spring.cloud.config.server.git.uri=" + repo.uri());
    }

    public Server on(Broker external) {
        broker = external;
        arguments.addAll(external.settings());
        return with("--busbar.broker=" + external.kind());
    }

    public Server withJvm(List<String> jvmOptions) {
        options = jvmOptions;
        return this;
    }

    /** Starts the process without waiting for it. */
    public Child launch() {
        process = Child.java(folder, Map.of(), options, arguments);
        return process;
    }

    public Server start() {
        launch().await(
                        "the server",
                        () -> Io.accepts(port) && requireNonNull(process).log().contains("Started BusServer"));
        return this;
    }

    public int port() {
        return port;
    }

    public int brokerPort() {
        return brokerPort;
    }

    public Child process() {
        return requireNonNull(process);
    }

    public Path data() {
        return folder.resolve("data");
    }

    /** One of {@code admin-token}, {@code node-token} and {@code webhook-secret}. */
    public String secret(String name) {
        return Io.read(data().resolve(name)).strip();
    }

    public Http anonymous() {
        return Http.to(port);
    }

    public Http admin() {
        return anonymous().as(secret("admin-token"));
    }

    /** The import with which a client reads its config. */
    public String configImport() {
        return "configserver:http://node:" + secret("node-token") + "@127.0.0.1:" + port;
    }

    /** What a client needs in order to reach the server's broker. */
    public List<String> brokerSettings() {
        return broker != null ? broker.settings() : Broker.amqpSettings(brokerPort, "node", secret("node-token"));
    }

    /** Sends a push webhook as GitHub would. */
    public Http.Reply webhook(String query) {
        return GitHub.push(anonymous(), secret("webhook-secret"), "", "config.yml", query);
    }

    public List<JsonNode> nodes() {
        return admin().get("/busbar/api/nodes?limit=1000")
                .json()
                .path("items")
                .valueStream()
                .toList();
    }

    /** Waits until exactly this many nodes are live, each with nothing left to do. */
    public void awaitNodes(int count) {
        process().await(count + " nodes", () -> {
            List<String> states = nodes().stream()
                    .map(node -> node.path("state").asString())
                    .filter(state -> !state.equals("lost"))
                    .toList();
            return states.size() == count && !states.contains("updating");
        });
    }

    @Override
    public void close() {
        if (process != null) {
            process.close();
        }
    }
}
