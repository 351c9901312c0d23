package dev.busbar.bus.eviction;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A run of one process's evictions from one cache. A process numbers the evictions from each cache from 1. The
 * message's destination names the application.
 *
 * @param after the number of the eviction before the run, or 0
 * @param through the number of the last eviction in the run
 * @param afterAgeMillis how long ago the eviction numbered {@code after} happened
 * @param sealedKeys the keys, encrypted and in Base64; none means the whole cache
 */
public record EvictionBatch(
        String cache,
        long after,
        long through,
        long afterAgeMillis,
        @Nullable String sealedKeys) {

    /** The type of the bus message that carries a batch. */
    public static final String TYPE = "BusbarEvictionBatch";

    /** The type of the bus message that carries a node's receipt for a batch. A server only counts these. */
    public static final String RECEIPT_TYPE = "BusbarBatchReceipt";

    public EvictionBatch {

        requireNonNull(cache, "cache");
        Assert.isTrue(after >= 0 && through > after && afterAgeMillis >= 0, "A batch needs a run of numbers");
    }
}
