package dev.busbar.client.cache;

import static dev.busbar.client.support.Cluster.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.message.Eviction;
import dev.busbar.client.support.Cluster;
import dev.busbar.client.support.Cluster.Member;
import dev.busbar.client.support.MemoryBus.Faults;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CacheRepairTest extends PairTest {

    private static final String QUICK = "busbar.cache.repair-delay=300ms";
    private static final Duration PAST_THE_DELAY = Duration.ofMillis(500);

    /** Evicts a key while the reader's link has a fault, and waits until the batch has been sent. */
    private void evictUnder(Faults faults, Object key) {
        reader.link().suffer(faults, 1);
        catalog(writer).evict(key);
        soon().until(() -> writer.count("busbar.cache.evictions.sent") == numbered(writer));
        reader.link().suffer(Faults.NONE, 1);
    }

    private static void awaitClear(Member node, String reason) {
        soon().until(() -> node.count("busbar.cache.clears", "reason", reason) == 1);
    }

    private static void assertNothingIsCleared(Member node) {
        soon().during(PAST_THE_DELAY).atMost(Duration.ofSeconds(5)).until(() -> node.count("busbar.cache.clears") == 0);
    }

    @Test
    void aGapThatStaysOpenClearsThatCacheAlone() {
        start(QUICK);
        fill(reader, 1);
        reader.cache("other").put(1, "kept");

        evictUnder(Faults.DROP_ALL, 1);
        catalog(writer).evict(2);

        awaitClear(reader, "gap");
        assertThat(cached(reader, 1)).isEmpty();
        assertThat(reader.cache("other").get(1)).isNotNull();
    }

    @Test
    void theLastEvictionBeforeSilenceIsFoundByItsWatermarkAndRepairedOnce() {
        start(QUICK);
        fill(reader, 1);
        evictUnder(Faults.DROP_ALL, 1);

        cluster.checkInAll();
        awaitClear(reader, "watermark");
        assertThat(cached(reader, 1)).isEmpty();

        fill(reader, 1);
        cluster.checkInAll();
        soon().during(PAST_THE_DELAY).until(() -> cached(reader, 1).size() == 1);
    }

    @Test
    void anEvictionThatTheBrokerNeverTookIsRepairedThroughTheServer() {
        start(QUICK);
        fill(reader, 1);
        writer.link().beforeSend(() -> {
            throw new IllegalStateException("connection refused");
        });

        catalog(writer).evict(1);
        cluster.checkInAll();

        awaitClear(reader, "watermark");
    }

    @Test
    void anOperatorsEvictionIsRepairedOnlyWhereItWasLost() {
        start(QUICK);
        fill(writer, 1, 2);
        fill(reader, 1, 2);
        reader.link().suffer(Faults.DROP_ALL, 1);
        cluster.command(Eviction.TYPE, new Eviction(Catalog.ITEMS, List.of("1"), null), 1);
        Watermark mark = Watermark.ofEvent(
                cluster.bus.sent(Eviction.TYPE).get(0).envelope().id(), Catalog.ITEMS);

        Stream.of(writer, reader)
                .forEach(node ->
                        node.bean(CacheCheckIn.class).replied(new CacheReply(Cluster.key("shop"), List.of(mark), "")));

        awaitClear(reader, "watermark");
        assertNothingIsCleared(writer);
    }

    @Test
    void aReconnectClearsEveryCoherentCache() {
        start("busbar.cache.exclude=private");
        fill(reader, 1);
        reader.cache("private").put(1, "kept");

        reader.link().reconnect();

        awaitClear(reader, "reconnect");
        assertThat(cached(reader, 1)).isEmpty();
        assertThat(reader.cache("private").get(1)).isNotNull();
    }

    @Test
    void aNodeThatWasAwayLongerThanWatermarksAreKeptClears() {
        start();
        fill(reader, 1);

        new Membership("shop", "shop:1", new EvictionBuffer(1), reader.bean(Repairs.class), Duration.ZERO)
                .replied(new CacheReply(Cluster.key("shop"), List.of(), ""));

        awaitClear(reader, "silence");
    }

    @Test
    void aLateBatchClosesItsGapAndARepeatedOneDoesNothing() {
        start(QUICK);
        fill(reader, 1, 2, 3);

        evictUnder(new Faults(0, 0, 1), 1);
        evictUnder(Faults.NONE, 2);
        settle();
        assertThat(cached(reader, 1, 2, 3)).containsExactly(3);
        fill(reader, 1);
        cluster.bus.fromServer(cluster.bus.sent(EvictionBatch.TYPE).get(0));
        cluster.checkInAll();

        assertNothingIsCleared(reader);
        assertThat(cached(reader, 1, 2, 3)).containsExactly(1, 3);
    }

    @Test
    void aNodeThatJoinsAHealthyFleetClearsNothing() {
        start(QUICK);
        catalog(writer).evict(1);
        settle();
        cluster.checkInAll();
        Member byBatch = cluster.startUnknown("shop", Catalog.App.class, QUICK);
        fill(byBatch, 3);
        byBatch.bean(CacheCheckIn.class).replied(new CacheReply(Cluster.key("shop"), List.of(), ""));

        catalog(writer).evict(2);
        settle();
        Member byWatermark = cluster.startUnknown("shop", Catalog.App.class, QUICK);
        fill(byWatermark, 3);
        cluster.checkInAll();

        assertNothingIsCleared(byBatch);
        assertThat(cached(byWatermark, 3)).hasSize(1);
    }

    @Test
    void aNodeThatLoadedBeforeItWasListeningIsRepaired() {
        writer = cluster.start("shop", Catalog.App.class, QUICK);
        reader = cluster.startUnknown("shop", Catalog.App.class, QUICK);
        fill(reader, 1);
        evictUnder(Faults.DROP_ALL, 1);

        cluster.checkInAll();

        awaitClear(reader, "watermark");
    }
}
