package dev.busbar.harness;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The example service as a process. */
public record Shop(int port, Child process) implements AutoCloseable {

    /** Starts a node without waiting for it. */
    public static Shop launch(Path folder, Server server, int port, String... settings) {
        Stream<String> own = Stream.of(
                "-jar",
                Project.jar("example-service").toString(),
                "--server.address=127.0.0.1",
                "--server.port=" + port);
        return new Shop(
                port,
                Child.java(
                        folder,
                        Map.of(
                                "BUSBAR_NODE_TOKEN",
                                server.secret("node-token"),
                                "BUSBAR_ADDRESS",
                                "127.0.0.1:" + server.port()),
                        Child.QUICK_START,
                        Stream.of(own, server.brokerSettings().stream(), Arrays.stream(settings))
                                .flatMap(Function.identity())
                                .toList()));
    }

    public void awaitStart() {
        process.await("the shop", () -> Io.accepts(port));
    }

    public Http http() {
        return Http.to(port);
    }

    @Override
    public void close() {
        process.close();
    }
}
