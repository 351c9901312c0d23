package dev.busbar.client.cache;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a key of one cache was evicted while its value was being loaded.
 *
 * <p>An eviction first advances a counter here and then removes the entry. A load notes the counter before it starts,
 * stores its value, looks at the counter again, and removes the entry if its key was evicted meanwhile. Whichever of the
 * two comes last therefore removes a stale value. Between the store and the second look a stale value can be in the
 * cache, so a load is listed for that time, and a reader disregards the entry of a key that has a stale load. No lock is
 * held while the cache or a loader runs, and a hit costs one volatile read.
 *
 * <p>Only the hashes of the latest evicted keys are kept. A collision, or a load that outlasts them all, makes a good
 * value count as stale, which costs one more load.
 */
final class LoadGuard {

    /** A stamp at which every key counts as evicted. */
    static final long STALE = Long.MIN_VALUE / 2;

    private static final int HISTORY = 8192;
    private static final Duration LONG_AGO = Duration.ofDays(3650);

    private final Map<Object, List<Load>> loads = new ConcurrentHashMap<>();
    private final AtomicInteger listed = new AtomicInteger();

    private int[] evictedHashes = {};
    private volatile long counter;

    private volatile boolean unused;
    private long firstUse = System.nanoTime() - LONG_AGO.toNanos();

    /** @param hasEntries whether the cache already has entries, whose age nobody knows */
    LoadGuard(boolean hasEntries) {
        this.unused = !hasEntries;
    }

    /** The stamp for a load that starts now. */
    long stamp() {
        long stamp = counter;
        if (unused) {
            markUsed();
        }
        return stamp;
    }

    private synchronized void markUsed() {
        if (unused) {
            firstUse = System.nanoTime();
            unused = false;
        }
    }

    /** When the first load since the last clear started, by {@link System#nanoTime}. */
    synchronized OptionalLong firstUse() {
        return unused ? OptionalLong.empty() : OptionalLong.of(firstUse);
    }

    synchronized void evicting(Object key) {
        if (evictedHashes.length == 0) {
            evictedHashes = new int[HISTORY];
        }
        evictedHashes[(int) (counter % HISTORY)] = key.hashCode();
        advance(1);
    }

    /** Makes every load that is under way stale. */
    synchronized void evictingAny() {
        advance(HISTORY + 1);
    }

    synchronized void clearing() {
        unused = true;
        evictingAny();
    }

    /** Makes the key's other loads stale, and returns the stamp with which a new value may be stored. */
    synchronized long replacing(Object key, long stamp) {
        boolean overtaken = isStale(key, stamp);
        evicting(key);
        return overtaken ? STALE : stamp();
    }

    /** Lets no other eviction come between the steps, and returns the stamp that follows them. */
    synchronized long atomically(Runnable steps) {
        steps.run();
        return counter;
    }

    private synchronized void advance(int steps) {
        counter += steps;
    }

    boolean isStale(Object key, long stamp) {
        return counter != stamp && wasEvicted(key.hashCode(), stamp);
    }

    private synchronized boolean wasEvicted(int hash, long stamp) {
        if (counter - stamp > HISTORY) {
            return true;
        }
        for (long at = stamp; at < counter; at++) {
            if (evictedHashes[(int) (at % HISTORY)] == hash) {
                return true;
            }
        }
        return false;
    }

    /** Lists a load whose value may reach the cache from now on. */
    Load begin(Object key, long stamp) {
        Load load = new Load(key, stamp, new CompletableFuture<>());
        listed.incrementAndGet();
        loads.merge(
                key,
                List.of(load),
                (others, added) ->
                        Stream.concat(others.stream(), added.stream()).toList());
        return load;
    }

    /** Ends a load, and takes its value out again if it is stale. */
    void end(Load load, Consumer<Object> remove) {
        try {
            if (isStale(load.key(), load.stamp())) {
                remove.accept(load.key());
            }
        } finally {
            loads.computeIfPresent(
                    load.key(),
                    (key, all) -> all.size() == 1
                            ? null
                            : all.stream().filter(other -> !other.equals(load)).toList());
            listed.decrementAndGet();
            load.ended().complete(true);
        }
    }

    /** A load that makes the key's entry untrustworthy until it has ended. */
    @Nullable
    Load staleLoad(Object key) {
        if (listed.get() != 0) {
            for (Load load : loads.getOrDefault(key, List.of())) {
                if (isStale(key, load.stamp())) {
                    return load;
                }
            }
        }
        return null;
    }

    record Load(Object key, long stamp, CompletableFuture<Boolean> ended) {}
}
