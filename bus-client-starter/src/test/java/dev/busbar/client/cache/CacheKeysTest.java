package dev.busbar.client.cache;

import static dev.busbar.client.support.Cluster.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.Eviction;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import dev.busbar.client.support.Cluster;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.interceptor.SimpleKey;

class CacheKeysTest extends PairTest {

    private static final UUID ID = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");

    enum Size {
        SMALL,
        LARGE {}
    }

    private record Sku(String name, long number, Size size) {}

    private record Blob(byte[] bytes) {}

    @Test
    void aKeyEvictsItsEqualAndNothingThatOnlyLooksLikeIt() {
        start();
        Object[] keys = {
            "42",
            42,
            42L,
            (short) 42,
            (byte) 42,
            42.0,
            42f,
            BigInteger.valueOf(42),
            new BigDecimal("42"),
            new BigDecimal("42.0"),
            "",
            "s2:42",
            "\ud800",
            "?",
            'x',
            true,
            ID,
            ID.toString(),
            Size.SMALL,
            Size.LARGE,
            "LARGE",
            LocalDate.EPOCH,
            Instant.EPOCH,
            SimpleKey.EMPTY,
            new SimpleKey(1, "a"),
            new SimpleKey(1L, "a"),
            new SimpleKey(null, "a"),
            List.of(1, "a"),
            new Sku("a", 1, Size.SMALL),
            new Sku("a", 1, null),
            new SimpleKey(new Sku("a", 1, Size.LARGE), List.of(ID))
        };
        fill(reader, keys);

        for (int i = 0; i < keys.length; i++) {
            catalog(writer).evict(keys[i]);
            settle();
            assertThat(cached(reader, keys))
                    .as("after %s", keys[i])
                    .containsExactly(Arrays.copyOfRange(keys, i + 1, keys.length));
        }
    }

    @Test
    void aKeyThatCannotBeCarriedClearsItsCache() {
        start();
        for (Object key : List.of(
                Locale.CANADA,
                new SimpleKey(1, new int[] {1}),
                new Blob(new byte[1]),
                new Timestamp(0),
                "x".repeat(5_000))) {
            fill(reader, key, 1);
            reader.cache("other").put(1, "kept");

            catalog(writer).evict(key);
            settle();

            assertThat(cached(reader, key, 1)).isEmpty();
            assertThat(reader.cache("other").get(1)).isNotNull();
        }
    }

    @Test
    void aRecordThatTheNodeHasNeverCachedTakesNothingElseWithIt() {
        start();
        fill(reader, 1);

        catalog(writer).evict(new Sku("a", 1, Size.SMALL));
        settle();

        assertThat(cached(reader, 1)).containsExactly(1);
    }

    @Test
    void aRecordThatAnotherBuildShapesDifferentlyClearsTheCache() {
        start();
        Sku sku = new Sku("a", 1, Size.SMALL);
        fill(reader, sku, 1);
        String otherBuild = new KeyCodec().write(sku).replace("name,number", "code,number");
        String sealed = new Seal(Cluster.key("shop")).close(List.of(otherBuild), "shop:next", Catalog.ITEMS, 1);

        cluster.bus.fromServer(BusMessage.of(
                Envelope.of(EvictionBatch.TYPE, "shop:next", "shop:**"),
                new EvictionBatch(Catalog.ITEMS, 0, 1, 0, sealed)));

        soon().until(() -> reader.count("busbar.cache.clears", "reason", "key") == 1);
        assertThat(cached(reader, sku, 1)).isEmpty();
    }

    @Test
    void readingAKeyNeverLoadsTheClassThatItNames() {
        String text = new KeyCodec().write(new Sku("a", 1, null));

        assertThatThrownBy(() -> new KeyCodec().read(text)).isInstanceOf(KeyCodec.UnknownTypeException.class);
    }

    @Test
    void anOperatorsTextEvictsEveryKeyThatItCanMean() {
        start();
        Object[] keys = {"42", 42, 42L, ID, Size.LARGE, 43, "042", Size.SMALL};
        fill(reader, keys);

        List<Result> results = cluster.command(
                Eviction.TYPE, new Eviction(Catalog.ITEMS, List.of("42", ID.toString(), "LARGE"), null), 2);

        assertThat(cached(reader, keys)).containsExactly(43, "042", Size.SMALL);
        assertThat(results).extracting(Result::outcome).containsExactlyInAnyOrder(Outcome.APPLIED, Outcome.UNSUPPORTED);
    }

    @Test
    void anOperatorsPrefixEvictsTheKeysThatStartWithIt() {
        start("kind=jcache");
        Object[] keys = {"4:a", 41L, "a4", 14};
        fill(reader, keys);

        cluster.command(Eviction.TYPE, new Eviction(Catalog.ITEMS, List.of(), "4"), 2);

        assertThat(cached(reader, keys)).containsExactly("a4", 14);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aKeyIsOnTheBusOnlySealedAndInNoLog(CapturedOutput log) {
        start();
        fill(reader, "ann@example.com");

        catalog(writer).evict("ann@example.com");
        settle();

        String sealed = batches().get(0).sealedKeys();
        String publisher = writer.bean(NodeIdentity.class).id();
        assertThat(cluster.bus.wire() + log + new String(Base64.getDecoder().decode(sealed), UTF_8))
                .doesNotContain("ann@", Cluster.key("shop"));
        assertThat(new Seal(Cluster.key("shop")).open(sealed, publisher, Catalog.ITEMS, 1))
                .isPresent();
        assertThat(new Seal(Cluster.key("billing")).open(sealed, publisher, Catalog.ITEMS, 1))
                .isEmpty();
        assertThat(new Seal(Cluster.key("shop")).open(sealed, publisher, "other", 1))
                .isEmpty();
    }

    @Test
    void aReaderWithoutTheSealingKeyClearsTheCache() {
        writer = cluster.start("shop", Catalog.App.class);
        reader = cluster.startUnknown("shop", Catalog.App.class);
        fill(reader, 1, 2);

        catalog(writer).evict(1);
        settle();

        assertThat(cached(reader, 1, 2)).isEmpty();
        assertThat(reader.count("busbar.cache.clears", "reason", "seal")).isOne();
    }

    @Test
    void aWriterWithoutTheSealingKeySendsAClear() {
        writer = cluster.startUnknown("shop", Catalog.App.class);
        reader = cluster.start("shop", Catalog.App.class);
        fill(reader, "ann@example.com", 2);

        catalog(writer).evict("ann@example.com");
        settle();

        assertThat(cached(reader, "ann@example.com", 2)).isEmpty();
        assertThat(cluster.bus.wire()).doesNotContain("ann@");
    }
}
