package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.receipt.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.PropertySource;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

class ReadersStressTest {

    @Test
    void readersSeeNoWrongValueThroughAThousandRefreshes() {
        try (Node node = Node.start(List.of(Shop.class, DrainingTest.Worker.class), files(1, "1"))) {
            AtomicBoolean done = new AtomicBoolean();
            AtomicInteger applied = new AtomicInteger(1);
            List<CompletableFuture<Long>> readers = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> read(node, applied, done), new SimpleAsyncTaskExecutor()))
                    .limit(2)
                    .toList();
            try {
                for (int version = 2; version <= 1001; version++) {
                    if (version % 10 == 0) {
                        assertThat(node.commit(files(-1, "bad")).outcome()).isEqualTo(Outcome.REJECTED);
                    }
                    assertThat(node.commit(files(version, "1")).outcome()).isEqualTo(Outcome.APPLIED);
                    applied.set(version);
                }
            } finally {
                done.set(true);
            }
            assertThat(readers).allSatisfy(reader -> assertThat(reader.join()).isGreaterThan(1000));
        }
    }

    /** The keys move between two files, above a third whose values must never show. */
    private static List<PropertySource<?>> files(int version, String times) {
        List<String> lines = new ArrayList<>(List.of("greeter.times=" + times));
        Stream.of(
                        "shop.name",
                        "text",
                        "greeter.text",
                        "limits.low",
                        "limits.high",
                        "shop.sizes[0]",
                        "shop.sizes[1]",
                        "shop.prices.a",
                        "shop.prices.b" + version % 2)
                .forEach(key -> lines.add(key + "=" + version));
        return List.of(
                Node.file(version % 4 < 2 ? "a.yml" : "b.yml", lines.toArray(String[]::new)),
                Node.file("application.yml", "text=0", "shop.name=0"));
    }

    private static long read(Node node, AtomicInteger applied, AtomicBoolean done) {
        Shop.Settings settings = node.bean(Shop.Settings.class);
        Shop.Greeter greeter = node.bean(Shop.Greeter.class);
        Shop.Pricer pricer = node.bean(Shop.Pricer.class);
        DrainingTest.Worker worker = node.bean(DrainingTest.Worker.class);
        Live<Shop.Limits> live = node.bean(Shop.Till.class).limits;
        long rounds = 0;
        for (; !done.get(); rounds++) {
            int floor = applied.get();
            Shop.Limits limits = live.get();
            List<Collection<Integer>> pairs = List.of(
                    List.of(limits.low(), limits.high()),
                    settings.getSizes(),
                    settings.getPrices().values(),
                    pricer.prices().values());
            for (Collection<Integer> pair : pairs) {
                assertThat(pair).hasSize(2).containsOnly(pair.iterator().next()).allMatch(version -> version >= floor);
            }
            for (String text : List.of(
                    settings.getName(),
                    settings.sign(),
                    greeter.greet(),
                    worker.call(Thread::yield),
                    node.property("text"))) {
                assertThat(Integer.parseInt(text)).isGreaterThanOrEqualTo(floor);
            }
        }
        return rounds;
    }
}
