package dev.busbar.client.cache;

import static dev.busbar.client.support.Cluster.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.eviction.EvictionBatch;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CacheBatchingTest extends PairTest {

    private final CompletableFuture<Boolean> sending = new CompletableFuture<>();
    private final CompletableFuture<Boolean> brokerAnswers = new CompletableFuture<>();

    /** Leaves the writer's sender stuck in its first send. */
    private void stallTheBroker() {
        writer.link().beforeSend(() -> {
            sending.complete(true);
            brokerAnswers.join();
        });
        catalog(writer).evict("first");
        sending.join();
    }

    @Test
    void aBurstBehindAStalledBrokerBlocksNobodyAndLeavesAsOneBatchWithOneReceipt() {
        start();
        fill(reader, 0, 9_999, 10_000);
        stallTheBroker();

        IntStream.range(0, 10_000).forEach(items(writer)::evict);
        brokerAnswers.complete(true);
        settle();

        assertThat(cached(reader, 0, 9_999, 10_000)).containsExactly(10_000);
        assertThat(batches()).extracting(EvictionBatch::through).containsExactly(1L, 10_001L);
        soon().untilAsserted(() ->
                assertThat(cluster.bus.sent(EvictionBatch.RECEIPT_TYPE)).hasSize(2));
        assertThat(writer.count("busbar.cache.evictions.sent")).isEqualTo(10_001);
    }

    @Test
    void whenTheBufferIsFullTheKeysOfTheBusiestCacheCollapseIntoAClear() {
        start("busbar.cache.buffer-size=100");
        fill(reader, "bystander");
        reader.cache("quiet").put(1, "old");
        reader.cache("quiet").put(2, "kept");
        stallTheBroker();

        IntStream.range(0, 100).forEach(items(writer)::evict);
        writer.cache("quiet").evict(1);
        brokerAnswers.complete(true);
        settle();

        assertThat(cached(reader, "bystander")).isEmpty();
        assertThat(reader.cache("quiet").get(1)).isNull();
        assertThat(reader.cache("quiet").get(2)).isNotNull();
        assertThat(writer.count("busbar.cache.buffer.overflows")).isOne();
    }

    @Test
    void keysThatWouldNotFitInAMessageCollapseToo() {
        start();
        fill(reader, "bystander");
        stallTheBroker();

        IntStream.range(0, 200).forEach(i -> items(writer).evict("€".repeat(2_000) + i));
        brokerAnswers.complete(true);
        settle();

        assertThat(cached(reader, "bystander")).isEmpty();
    }

    @Test
    void evictionsThatTheBrokerRefusedAreSentWhenItIsBack() {
        start();
        fill(reader, 1, 2, 3);
        writer.link().beforeSend(() -> {
            sending.complete(true);
            throw new IllegalStateException("connection refused");
        });

        catalog(writer).evict(1);
        sending.join();
        catalog(writer).evict(2);
        writer.link().beforeSend(() -> {});
        settle();

        assertThat(cached(reader, 1, 2, 3)).containsExactly(3);
    }

    @Test
    void aNodeThatShutsDownSendsWhatStillWaits() {
        start("busbar.cache.linger=300ms");
        fill(reader, 1, 2, 3);
        catalog(writer).evict(1);
        settle();

        catalog(writer).evict(2);
        writer.context().close();

        soon().untilAsserted(() -> assertThat(cached(reader, 1, 2, 3)).containsExactly(3));
    }
}
