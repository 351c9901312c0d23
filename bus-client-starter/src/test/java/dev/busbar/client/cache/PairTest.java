package dev.busbar.client.cache;

import static dev.busbar.client.support.Cluster.soon;

import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.eviction.Watermark;
import dev.busbar.client.support.Cluster;
import dev.busbar.client.support.Cluster.Member;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.springframework.cache.Cache;

/** What tests with two nodes of one application share. */
abstract class PairTest {

    final Cluster cluster = new Cluster();
    Member writer;
    Member reader;

    void start(String... settings) {
        start(Catalog.App.class, settings);
    }

    void start(Class<?> beans, String... settings) {
        writer = cluster.start("shop", beans, settings);
        reader = cluster.start("shop", beans, settings);
    }

    static Catalog catalog(Member node) {
        return node.bean(Catalog.class);
    }

    static Cache items(Member node) {
        return node.cache(Catalog.ITEMS);
    }

    static void fill(Member node, Object... keys) {
        Arrays.stream(keys).forEach(key -> catalog(node).get(key, () -> "old"));
    }

    /** Those of the keys that the node has cached. */
    static List<Object> cached(Member node, Object... keys) {
        return Arrays.stream(keys).filter(key -> items(node).get(key) != null).toList();
    }

    /** How many evictions the node has numbered. It knows before any is sent. */
    static long numbered(Member node) {
        return node.bean(CacheCheckIn.class).report().watermarks().stream()
                .mapToLong(Watermark::number)
                .sum();
    }

    /** Waits until the reader has dealt with every eviction of the writer. */
    void settle() {
        soon().until(() -> reader.count("busbar.cache.evictions.received") >= numbered(writer));
    }

    List<EvictionBatch> batches() {
        return cluster.bus.sent(EvictionBatch.TYPE).stream()
                .map(message -> message.payload(EvictionBatch.class))
                .toList();
    }

    @AfterEach
    void stop() {
        cluster.close();
    }
}
