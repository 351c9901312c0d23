package dev.busbar.benchmark;

import dev.busbar.harness.Broker;
import dev.busbar.harness.Fixture;
import dev.busbar.harness.Project;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Prints a Markdown table. Its optional arguments are comma lists of brokers, fleet sizes and contenders. */
public final class Benchmark {

    private static final int WARM_UP_COMMITS = 4;
    private static final int COMMITS = 9;
    private static final int EVENT_NODES = 10;

    private final Path scratch = Project.ROOT.resolve("target/benchmark-" + System.currentTimeMillis());
    private final Map<String, Map<Contender, Double>> results = new LinkedHashMap<>();

    private Benchmark() {}

    public static void main(String[] args) {
        Benchmark benchmark = new Benchmark();
        for (String kind : list(args, 0, "rabbit,kafka")) {
            Path folder = benchmark.scratch.resolve(kind);
            try (Broker broker = kind.equals("kafka") ? Broker.kafka(folder) : Broker.rabbit(folder)) {
                for (String nodes : list(args, 1, "1,10,100")) {
                    for (String contender : list(args, 2, "stock,tuned,busbar")) {
                        benchmark.measure(
                                Contender.valueOf(contender.toUpperCase(Locale.ROOT)), broker, Integer.parseInt(nodes));
                    }
                }
            }
        }
        benchmark.print();
    }

    private static List<String> list(String[] args, int index, String otherwise) {
        return List.of((index < args.length ? args[index] : otherwise).split(","));
    }

    private void measure(Contender contender, Broker broker, int nodes) {
        try (Run run = new Run(scratch.resolve(broker.kind() + "-" + nodes + "-" + contender), contender, broker)) {
            Fixture fleet = run.startFleet(nodes);
            double[] millis = DoubleStream.generate(() -> run.push(fleet))
                    .limit(WARM_UP_COMMITS + COMMITS)
                    .toArray();
            String where = nodes + (nodes == 1 ? " node, " : " nodes, ") + broker.kind();
            record("First push to " + where + " (ms)", contender, millis[0]);
            record(
                    "Push to " + where + " (ms)",
                    contender,
                    Arrays.stream(millis).skip(WARM_UP_COMMITS).sorted().toArray()[COMMITS / 2]);
            if (nodes == EVENT_NODES) {
                record("Custom events at " + where + " (a second)", contender, run.events(fleet));
            }
            if (nodes == 1
                    && broker.kind().equals("rabbit")
                    && Project.program("wrk").isPresent()) {
                record("Config reads (a second)", contender, run.reads());
            }
        }
    }

    private void record(String work, Contender contender, double figure) {
        System.err.printf(Locale.ROOT, "%s, %s: %,.0f%n", work, contender, figure);
        results.computeIfAbsent(work, same -> new EnumMap<>(Contender.class)).put(contender, figure);
    }

    private void print() {
        System.out.println(
                "| Work | Stock | Tuned | Busbar | Against stock | Against tuned |\n|---|--:|--:|--:|--:|--:|");
        results.forEach((work, figures) -> {
            double stock = figures.getOrDefault(Contender.STOCK, Double.NaN);
            double tuned = figures.getOrDefault(Contender.TUNED, Double.NaN);
            double busbar = figures.getOrDefault(Contender.BUSBAR, Double.NaN);
            int direction = work.endsWith("(ms)") ? -1 : 1;
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,.0f | %,.0f | %,.0f | %.1fx | %.1fx |%n",
                    work,
                    stock,
                    tuned,
                    busbar,
                    Math.pow(busbar / stock, direction),
                    Math.pow(busbar / tuned, direction));
        });
    }
}
