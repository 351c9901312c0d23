package dev.busbar.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One of the fixtures as a process: a stock config server, or a fleet of probes. */
public record Fixture(int port, Child process) implements AutoCloseable {

    /** Starts a stock server without waiting for it. */
    public static Fixture stockServer(Path folder, int port, List<String> options, List<String> settings) {
        return launch(
                folder,
                port,
                Stack.CURRENT.stockServer(),
                options,
                List.of("dev.busbar.fixture.StockServer", "--server.address=127.0.0.1", "--server.port=" + port),
                settings);
    }

    /** Starts probes without waiting for them. */
    public static Fixture probes(
            Path folder, String classPath, int count, List<String> options, List<String> settings) {
        int port = Io.freePort();
        return launch(
                folder,
                port,
                classPath,
                options,
                List.of("dev.busbar.fixture.ProbeFleet", String.valueOf(count), String.valueOf(port)),
                settings);
    }

    private static Fixture launch(
            Path folder, int port, String classPath, List<String> options, List<String> main, List<String> settings) {
        return new Fixture(
                port,
                Child.java(
                        folder,
                        Map.of("CLASSPATH", classPath),
                        options,
                        Stream.concat(main.stream(), settings.stream()).toList()));
    }

    public Fixture awaitStart() {
        process.await("the fixture", () -> Io.accepts(port));
        return this;
    }

    public Http http() {
        return Http.to(port);
    }

    /** Gives the probes a command, and returns their answer. */
    public String ask(String command) {
        return http().get(command).text().strip();
    }

    @Override
    public void close() {
        process.close();
    }
}
