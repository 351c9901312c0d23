package dev.busbar.client.cache;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction has evicted from and written to one cache. Until it ends, the node can load old or uncommitted
 * values, so the entries are dealt with again then: all in one step, or the changes would make each other stale.
 */
final class Changes implements Transactions.Work {

    private final CoherentCache cache;
    private final LoadGuard guard;
    private final EvictionBuffer peers;

    /** Null stands for all keys. */
    private final Set<@Nullable Object> keys = new LinkedHashSet<>();

    private final Map<Object, Write> lastWrites = new HashMap<>();

    Changes(CoherentCache cache, LoadGuard guard, EvictionBuffer peers) {
        this.cache = cache;
        this.guard = guard;
        this.peers = peers;
    }

    void add(@Nullable Object key, @Nullable Write write) {
        keys.add(key);
        if (key != null && write != null) {
            lastWrites.put(key, write);
        }
    }

    /**
     * The stamp of a write, moved past the transaction's previous write of the key. A transaction-aware cache holds its
     * writes back, so that one can be stored after the next has begun.
     */
    long afterOwnWrite(Object key, long began) {
        Write previous = lastWrites.get(key);
        return previous != null && previous.began() <= began ? Math.max(began, previous.stored()) : began;
    }

    @Override
    public void partlyUndone() {
        lastWrites.clear();
    }

    @Override
    public void end(Transactions.End end) {
        if (end != Transactions.End.ROLLED_BACK) {
            keys.forEach(key -> peers.add(cache.getName(), key));
        }
        if (end != Transactions.End.COMMITTED) {
            lastWrites.clear();
        }
        long stamp = guard.atomically(this::evictAgain);
        try {
            keys.stream().filter(key -> !lastWrites.containsKey(key)).forEach(cache::remove);
            lastWrites.forEach((key, write) -> cache.fillOrRemove(key, write.value(), stamp));
        } catch (RuntimeException e) {
            cache.discard(null);
            throw e;
        }
    }

    /** Forgets the writes that were overtaken, and makes the loads under way stale. */
    private void evictAgain() {
        lastWrites
                .entrySet()
                .removeIf(last -> guard.isStale(last.getKey(), last.getValue().stored()));
        for (Object key : keys) {
            if (key != null) {
                guard.evicting(key);
            } else if (lastWrites.isEmpty()) {
                guard.clearing();
            } else {
                // The written values are older than this clear, which a repair has to know.
                guard.evictingAny();
            }
        }
    }

    /** A value, with the stamps at which its write began and at which it was stored. */
    record Write(@Nullable Object value, long began, long stored) {}
}
