package dev.busbar.client.cache;

import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** A local cache whose evictions reach the other nodes, and which keeps no value that was loaded before an eviction. */
final class CoherentCache implements Cache {

    private final Cache cache;
    private final Store store;
    private final boolean loadsOnGet;
    private final LoadGuard guard;
    private final Misses misses = new Misses();
    private final EvictionBuffer peers;
    private final Predicate<Boolean> isAnnotatedWrite;
    private final Consumer<String> onClearForKey;

    /**
     * @param isAnnotatedWrite whether a put is another aspect's write, given whether it follows a miss
     * @param onClearForKey gets the cache's name when all entries have gone because one could not go alone
     */
    CoherentCache(
            Cache cache,
            LoadGuard guard,
            EvictionBuffer peers,
            Predicate<Boolean> isAnnotatedWrite,
            Consumer<String> onClearForKey) {
        this.cache = cache;
        this.store = Stores.of(cache);
        this.loadsOnGet = store.loadsOnGet();
        this.guard = guard;
        this.peers = peers;
        this.isAnnotatedWrite = isAnnotatedWrite;
        this.onClearForKey = onClearForKey;
    }

    @Override
    public String getName() {
        return cache.getName();
    }

    @Override
    public Object getNativeCache() {
        return cache.getNativeCache();
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        return noteIfMissed(key, find(key));
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        if (loadsOnGet) {
            return readThrough(key, () -> cache.get(key, type));
        }
        return noteIfMissed(key, guard.staleLoad(key) == null ? cache.get(key, type) : null);
    }

    @Override
    public @Nullable CompletableFuture<?> retrieve(Object key) {
        return noteIfMissed(key, findLater(key));
    }

    private <T> @Nullable T noteIfMissed(Object key, @Nullable T found) {
        if (found == null) {
            misses.note(key, guard.stamp());
        }
        return found;
    }

    @Nullable
    ValueWrapper find(Object key) {
        if (loadsOnGet) {
            return readThrough(key, () -> cache.get(key));
        }
        return guard.staleLoad(key) == null ? cache.get(key) : null;
    }

    @Nullable
    CompletableFuture<?> findLater(Object key) {
        return guard.staleLoad(key) == null ? cache.retrieve(key) : null;
    }

    private <T> @Nullable T readThrough(Object key, Supplier<@Nullable T> lookUp) {
        awaitStaleLoads(key);
        long stamp = guard.stamp();
        if (!store.contains(key)) {
            return listed(key, stamp, lookUp);
        }
        T value = lookUp.get();
        // The entry may have gone just before the look-up, which then was a load after all.
        if (guard.isStale(key, stamp)) {
            remove(key);
        }
        return value;
    }

    @Override
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        awaitStaleLoads(key);
        LazyLoad load = new LazyLoad(key);
        try {
            return cache.get(key, () -> {
                load.begin();
                return loader.call();
            });
        } finally {
            load.end();
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the future that can fail.
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        LoadGuard.Load stale = guard.staleLoad(key);
        if (stale != null) {
            return stale.ended().thenCompose(ended -> retrieve(key, loader));
        }
        LazyLoad load = new LazyLoad(key);
        CompletableFuture<T> value = null;
        try {
            value = cache.retrieve(key, () -> {
                load.begin();
                return loader.get();
            });
            // A copy, so that cancelling it cannot end the load before its value is stored.
            return value.isDone() || store.holdsFutures() ? value : value.copy();
        } finally {
            if (value == null || value.isDone() || store.holdsFutures()) {
                load.end();
            } else {
                value.whenComplete((loaded, failure) -> load.end());
            }
        }
    }

    /** The cache would make this caller wait for the load too, and then hand it the stale value. */
    private void awaitStaleLoads(Object key) {
        for (LoadGuard.Load stale = guard.staleLoad(key); stale != null; stale = guard.staleLoad(key)) {
            stale.ended().join();
        }
    }

    /** A direct put stays on this node: it cannot be told from warming the cache. */
    @Override
    public void put(Object key, @Nullable Object value) {
        Long missed = misses.take(key);
        long stamp = missed == null ? guard.stamp() : missed;
        if (isAnnotatedWrite.test(missed != null)) {
            write(key, value, stamp);
        } else {
            fillOrRemove(key, value, stamp);
        }
    }

    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        awaitStaleLoads(key);
        Long missed = misses.take(key);
        return listed(key, missed == null ? guard.stamp() : missed, () -> cache.putIfAbsent(key, value));
    }

    long stamp() {
        return guard.stamp();
    }

    /** Stores a value whose load began at {@code stamp}, unless it is stale already. */
    boolean fill(Object key, @Nullable Object value, long stamp) {
        if (guard.isStale(key, stamp)) {
            // Evictions of a type that the node has not met make every load stale, this key's next one included.
            peers.codec().meet(key);
            return false;
        }
        listed(key, stamp, () -> {
            cache.put(key, value);
            return null;
        });
        return true;
    }

    private <T> @Nullable T listed(Object key, long stamp, Supplier<@Nullable T> storing) {
        LoadGuard.Load load = guard.begin(key, stamp);
        try {
            return storing.get();
        } finally {
            guard.end(load, this::remove);
        }
    }

    /** Stores the result of a write that began at {@code stamp}, and evicts the key on the other nodes. */
    void write(Object key, @Nullable Object value, long stamp) {
        Changes changes = changes();
        long own = guard.replacing(key, changes == null ? stamp : changes.afterOwnWrite(key, stamp));
        try {
            fillOrRemove(key, value, own);
        } finally {
            share(changes, key, new Changes.Write(value, stamp, own));
        }
    }

    /** A put replaces the old value, even if the new one cannot be trusted: of two writes, neither knows it was last. */
    void fillOrRemove(Object key, @Nullable Object value, long stamp) {
        if (!fill(key, value, stamp)) {
            remove(key);
        }
    }

    @Override
    public void evict(Object key) {
        evictEverywhere(key, () -> {
            cache.evict(key);
            return true;
        });
    }

    @Override
    public boolean evictIfPresent(Object key) {
        return evictEverywhere(key, () -> cache.evictIfPresent(key));
    }

    @Override
    public void clear() {
        evictEverywhere(null, () -> {
            cache.clear();
            return true;
        });
    }

    @Override
    public boolean invalidate() {
        return evictEverywhere(null, cache::invalidate);
    }

    private boolean evictEverywhere(@Nullable Object key, BooleanSupplier here) {
        if (key == null) {
            misses.forgetAll();
            guard.clearing();
        } else {
            misses.take(key);
            guard.evicting(key);
        }
        try {
            return here.getAsBoolean();
        } finally {
            share(changes(), key, null);
        }
    }

    /** Those of the thread's transaction, if there is one. */
    private @Nullable Changes changes() {
        return Transactions.deferred(this, Changes.class, () -> new Changes(this, guard, peers));
    }

    /** Tells the other nodes, once the transaction is over if there is one. */
    private void share(@Nullable Changes changes, @Nullable Object key, Changes.@Nullable Write write) {
        if (changes == null) {
            peers.add(getName(), key);
        } else {
            changes.add(key, write);
        }
    }

    /** Evicts a key, or with none all keys, on this node alone. */
    void discard(@Nullable Object key) {
        if (key == null) {
            guard.clearing();
        } else {
            guard.evicting(key);
        }
        remove(key);
    }

    /** Removes a key's entry, or with none all entries, and leaves the loads under way alone. */
    void remove(@Nullable Object key) {
        if (key == null) {
            store.clear();
        } else if (store.remove(key)) {
            onClearForKey.accept(getName());
        }
    }

    /** Evicts the matching keys on this node alone. */
    void discardAll(Predicate<Object> matches) {
        settledKeys().filter(matches).toList().forEach(this::remove);
    }

    /** Makes the loads under way stale, and returns the keys that are stored after that. */
    Stream<Object> settledKeys() {
        guard.evictingAny();
        if (!store.hasSameKeys() && store.drain()) {
            onClearForKey.accept(getName());
        }
        return store.keys();
    }

    /** Whether the cache may hold, or be loading, a value from before this {@link System#nanoTime}. */
    boolean mayPredate(long time) {
        boolean hasEntries = store.hasEntries();
        OptionalLong firstUse = guard.firstUse();
        return firstUse.isPresent() ? firstUse.getAsLong() - time <= 0 : hasEntries;
    }

    /** A load that is listed only if the cache calls the loader, which it may do on another thread. */
    private final class LazyLoad {

        private final Object key;
        private volatile LoadGuard.@Nullable Load load;

        LazyLoad(Object key) {
            this.key = key;
        }

        void begin() {
            if (load == null) {
                peers.codec().meet(key);
                load = guard.begin(key, guard.stamp());
            }
        }

        void end() {
            LoadGuard.Load begun = load;
            if (begun != null) {
                guard.end(begun, CoherentCache.this::remove);
            }
        }
    }
}
