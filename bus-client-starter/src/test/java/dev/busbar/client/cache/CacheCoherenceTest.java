package dev.busbar.client.cache;

import static dev.busbar.client.support.Cluster.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.busbar.client.support.Cluster;
import dev.busbar.client.support.Cluster.Member;
import dev.busbar.client.support.MemoryBus.Faults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.StringUtils;

/** Concurrent writers and slow loaders on four nodes, each with another kind of cache, over one table of versions. */
class CacheCoherenceTest {

    private static final int KEYS = 150;
    private static final int WORKERS_PER_NODE = 3;
    private static final int STEPS = 600;
    private static final Faults FAULTS = new Faults(0.2, 0.2, 0.3);

    private final Cluster cluster = new Cluster();
    private final AtomicLongArray table = new AtomicLongArray(KEYS);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private List<Member> nodes;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void coherent(long seed) {
        run(seed, FAULTS, "busbar.cache.repair-delay=200ms");

        awaitNoStaleEntry(Duration.ofSeconds(25));
    }

    @Test
    void theSameRunEndsWithStaleEntriesWhenRepairIsOff() {
        run(1, FAULTS, "busbar.cache.repair-delay=200ms", "busbar.cache.repair=false");

        assertThatThrownBy(() -> awaitNoStaleEntry(Duration.ofSeconds(2)))
                .isInstanceOf(ConditionTimeoutException.class)
                .hasMessageContaining("stale entries");
    }

    /** No clear can hide a stale load here. */
    @ParameterizedTest
    @ValueSource(longs = {4, 5})
    void withoutLossEveryEntryEndsFreshAndNothingIsCleared(long seed) {
        run(seed, new Faults(0, 0.2, 0.3), "busbar.cache.repair-delay=20s");

        awaitNoStaleEntry(Duration.ofSeconds(15));
        assertThat(nodes).allSatisfy(node -> {
            assertThat(node.count("busbar.cache.clears")).isZero();
            assertThat(entries(node)).hasSizeGreaterThan(KEYS / 10);
        });
    }

    private void run(long seed, Faults faults, String... settings) {
        Random seeds = new Random(seed);
        nodes = Stream.of("caffeine", "async", "simple", "jcache")
                .map(kind -> cluster.start(
                        "shop", Catalog.App.class, StringUtils.addStringToArray(settings, "kind=" + kind)))
                .toList();
        nodes.forEach(node -> node.link().suffer(faults, seeds.nextLong()));

        CountDownLatch writing = new CountDownLatch(nodes.size() * WORKERS_PER_NODE);
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        for (Member node : nodes) {
            for (int i = 0; i < WORKERS_PER_NODE; i++) {
                Random random = new Random(seeds.nextLong());
                workers.add(CompletableFuture.runAsync(() -> work(node.bean(Catalog.class), random, writing), threads));
            }
        }
        assertThat(CompletableFuture.allOf(workers.toArray(CompletableFuture[]::new)))
                .succeedsWithin(Duration.ofSeconds(60));

        soon().until(() ->
                nodes.stream().allMatch(node -> node.count("busbar.cache.evictions.sent") == PairTest.numbered(node)));
        nodes.forEach(node -> node.link().heal());
        cluster.checkInAll();
    }

    /** After its own steps a worker goes on reading, so that caches are full when the last write is made. */
    private void work(Catalog catalog, Random random, CountDownLatch writing) {
        for (int step = 0; writing.getCount() > 0; step++) {
            if (step == STEPS) {
                writing.countDown();
            }
            int key = random.nextInt(KEYS);
            long micros = random.nextInt(20) == 0 ? 20_000 : random.nextInt(500);
            switch (random.nextInt(step < STEPS ? 0 : 2, 10)) {
                case 0 -> {
                    table.incrementAndGet(key);
                    catalog.evict(key);
                }
                case 1 -> catalog.put(key, () -> slowly(table.incrementAndGet(key), micros));
                case 2, 3, 4 -> catalog.getOnce(key, () -> slowly(table.get(key), micros));
                default -> catalog.get(key, () -> slowly(table.get(key), micros));
            }
        }
    }

    /** A value that takes time to come back from the database. */
    private static String slowly(long version, long micros) {
        LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(micros));
        return String.valueOf(version);
    }

    private void awaitNoStaleEntry(Duration limit) {
        soon().atMost(limit)
                .untilAsserted(() -> assertThat(nodes.stream()
                                .flatMap(node -> entries(node).entrySet().stream())
                                .filter(entry -> !entry.getValue().equals(String.valueOf(table.get(entry.getKey())))))
                        .as("stale entries")
                        .isEmpty());
    }

    private static Map<Integer, String> entries(Member node) {
        Map<Integer, String> entries = new HashMap<>();
        for (int key = 0; key < KEYS; key++) {
            entries.compute(key, (each, none) -> PairTest.items(node).get(each, String.class));
        }
        return entries;
    }

    @AfterEach
    void stop() {
        threads.shutdownNow();
        cluster.close();
    }
}
