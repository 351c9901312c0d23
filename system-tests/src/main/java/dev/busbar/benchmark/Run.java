package dev.busbar.benchmark;

import dev.busbar.harness.Broker;
import dev.busbar.harness.Child;
import dev.busbar.harness.Fixture;
import dev.busbar.harness.GitHub;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Http;
import dev.busbar.harness.Io;
import dev.busbar.harness.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One contender's server on one broker, with a repository of 205 keys. */
final class Run implements AutoCloseable {

    private static final String SECRET = "benchmark-secret";
    private static final String FILE = "probe.yml";
    private static final String ITEMS = IntStream.range(0, 203)
            .mapToObj(i -> "    key-" + i + ": value number " + i + "\n")
            .collect(Collectors.joining());

    private final Path folder;
    private final Contender contender;
    private final Broker broker;
    private final GitRepo repo;
    private final String remote;
    private final int port = Io.freePort();
    private final Deque<Child> processes = new ArrayDeque<>();
    private @Nullable Server busbar;
    private int version;

    Run(Path folder, Contender contender, Broker broker) {
        this.folder = folder;
        this.contender = contender;
        this.broker = broker;
        this.repo = GitRepo.init(folder.resolve("config"));
        commit();
        // With the scheme file:, the stock server would read the folder in place and never fetch.
        this.remote = repo.folder().toString();
        List<String> settings = List.of(
                "--spring.cloud.config.server.git.uri=" + remote,
                "--spring.cloud.config.server.monitor.github.webhook-secret=" + SECRET);
        if (contender == Contender.BUSBAR) {
            busbar = new Server(folder.resolve("server"), port, Io.freePort())
                    .withJvm(List.of("-Xmx512m"))
                    .on(broker)
                    .with(settings.toArray(String[]::new))
                    .start();
            processes.push(busbar.process());
        } else {
            processes.push(
                    Fixture.stockServer(folder.resolve("server"), port, List.of("-Xmx512m"), withShared(settings))
                            .awaitStart()
                            .process());
        }
    }

    private List<String> withShared(List<String> settings) {
        return Stream.of(settings, broker.settings(), contender.settings(), List.of("--logging.level.root=warn"))
                .flatMap(List::stream)
                .toList();
    }

    private String commit() {
        String value = "v" + ++version;
        repo.commit(FILE, "probe:\n  value: " + value + "\n  limit: 1\n  items:\n" + ITEMS);
        return value;
    }

    Fixture startFleet(int nodes) {
        String configImport = busbar != null ? busbar.configImport() : "configserver:http://127.0.0.1:" + port;
        Fixture fleet = Fixture.probes(
                        folder.resolve("fleet-" + nodes),
                        contender.nodeClassPath(),
                        nodes,
                        List.of("-Xmx4g"),
                        withShared(
                                List.of("--spring.application.name=probe", "--spring.config.import=" + configImport)))
                .awaitStart();
        processes.push(fleet.process());
        if (busbar != null) {
            busbar.awaitNodes(nodes);
        }
        // A stock node gives no sign of when Kafka has assigned its partition, so an event has to show it.
        Io.until("every node to hear the bus", () -> fleet.ask("/hello").equals("ok"));
        return fleet;
    }

    /** Milliseconds from sending the webhook until the last node holds the new value. */
    double push(Fixture fleet) {
        String value = commit();
        settle();
        CompletableFuture<Long> held = CompletableFuture.supplyAsync(() -> {
            expectOk(fleet.ask("/await?" + value));
            return System.nanoTime();
        });
        long start = System.nanoTime();
        GitHub.push(Http.to(port), SECRET, remote, FILE, "");
        return (held.join() - start) / 1e6;
    }

    /** Events a second, published one by one and handled by every node. */
    double events(Fixture fleet) {
        double rate = 20;
        // Each round is sized by the one before it to last about ten seconds. The last one counts.
        for (int round = 0; round < 4; round++) {
            int count = (int) (rate * 10);
            settle();
            long start = System.nanoTime();
            expectOk(fleet.ask("/ping?" + count));
            rate = count / ((System.nanoTime() - start) / 1e9);
        }
        return rate;
    }

    /** Reads a second over 16 connections, after a warm-up. */
    double reads() {
        String token = busbar == null ? "none" : busbar.secret("node-token");
        String report = "";
        for (String duration : List.of("20s", "10s")) {
            report = Child.run(
                    folder,
                    "wrk",
                    "-t1",
                    "-c16",
                    "-d" + duration,
                    "--timeout",
                    "10s",
                    "-H",
                    "Authorization: Bearer " + token,
                    "http://127.0.0.1:" + port + "/probe/default");
        }
        Matcher rate = Pattern.compile("Requests/sec:\\s*([\\d.]+)").matcher(report);
        if (!rate.find() || report.contains("Non-2xx")) {
            throw new IllegalStateException(report);
        }
        return Double.parseDouble(rate.group(1));
    }

    /** Waits until the work left over from the step before, such as acks or compilation, is done. */
    private void settle() {
        long[] last = {cpuMillis()};
        Io.until("the processes to be idle", () -> {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
            long before = last[0];
            last[0] = cpuMillis();
            return last[0] - before < 150;
        });
    }

    private long cpuMillis() {
        return processes.stream()
                .flatMap(child ->
                        ProcessHandle.of(child.pid())
                                .flatMap(process -> process.info().totalCpuDuration())
                                .stream())
                .mapToLong(Duration::toMillis)
                .sum();
    }

    private static void expectOk(String answer) {
        if (!answer.equals("ok")) {
            throw new IllegalStateException("The fleet answered: " + answer);
        }
    }

    @Override
    public void close() {
        processes.forEach(Child::close);
    }
}
