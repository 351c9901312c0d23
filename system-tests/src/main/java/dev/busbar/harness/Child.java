package dev.busbar.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A process that this JVM started, with its output in a file. It ends, with all its descendants, when this JVM does. */
public final class Child implements AutoCloseable {

    /** JVM options that trade peak speed for a quick start. */
    public static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx384m");

    private static final Set<Child> RUNNING = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Child::killAll));
    }

    private final Process process;
    private final Path log;

    private Child(Process process, Path log) {
        this.process = process;
        this.log = log;
        RUNNING.add(this);
    }

    /** Starts a command in {@code folder}, which also gets its log. */
    public static Child start(Path folder, Map<String, String> environment, List<String> command) {
        return Io.call(() -> {
            Path log = Files.createTempFile(Files.createDirectories(folder), "output-", ".log");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            builder.environment().putAll(environment);
            return new Child(builder.start(), log);
        });
    }

    /** Starts a JVM whose home is {@code folder}, so that it leaves nothing in the user's. */
    public static Child java(
            Path folder, Map<String, String> environment, List<String> options, List<String> arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return start(
                folder,
                environment,
                Stream.of(List.of(java, "-Duser.home=" + folder), options, arguments)
                        .flatMap(List::stream)
                        .toList());
    }

    /** Runs a command to its end, and returns its output. */
    public static String run(Path folder, String... command) {
        return Io.call(() -> {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
            return output.strip();
        });
    }

    public static void killAll() {
        RUNNING.forEach(Child::close);
    }

    /** Waits for a condition, and fails with the log if the process ends first. */
    public void await(String what, BooleanSupplier condition) {
        Io.until(what, () -> {
            boolean alive = process.isAlive();
            if (condition.getAsBoolean()) {
                return true;
            }
            if (!alive) {
                throw new IllegalStateException("The process ended while waiting for " + what + ":\n" + log());
            }
            return false;
        });
    }

    public String log() {
        return Io.read(log);
    }

    public long pid() {
        return process.pid();
    }

    public int awaitExit() {
        Io.until("the process to end", () -> !process.isAlive());
        return process.exitValue();
    }

    /** Asks the process to shut down, and waits until it has. */
    public void stop() {
        process.destroy();
        awaitExit();
    }

    /** Ends the process as {@code kill -9} does. */
    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
        RUNNING.remove(this);
    }
}
