package dev.busbar.client.cache;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CachePutOperation;

/**
 * A cache as one call of a {@code @Cacheable} or {@code @CachePut} method sees it. It knows when that call began, on
 * whichever thread its value arrives, and whether the value is a fill or a write.
 */
final class OperationView implements Cache {

    private final CoherentCache cache;
    private final boolean writes;
    private long stamp;

    private OperationView(CoherentCache cache, boolean writes) {
        this.cache = cache;
        this.writes = writes;
        this.stamp = cache.stamp();
    }

    /** An eviction needs no view. */
    static Cache of(CoherentCache cache, Object operation) {
        return operation instanceof CacheEvictOperation
                ? cache
                : new OperationView(cache, operation instanceof CachePutOperation);
    }

    /** Replaces the local ones among an operation's caches. */
    static List<Cache> of(Collection<? extends Cache> resolved, Object operation, LocalCaches caches) {
        List<Cache> views = new ArrayList<>(resolved.size());
        for (Cache each : resolved) {
            views.add(Stores.replace(each, cache -> {
                CoherentCache coherent = caches.coherent(cache);
                return coherent == null ? cache : of(coherent, operation);
            }));
        }
        return views;
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        return restartIfMissed(cache.find(key));
    }

    @Override
    public @Nullable CompletableFuture<?> retrieve(Object key) {
        return restartIfMissed(cache.findLater(key));
    }

    /** The load starts after the miss, and so after an eviction that the same method makes beforehand. */
    private <T> @Nullable T restartIfMissed(@Nullable T found) {
        if (found == null) {
            restart();
        }
        return found;
    }

    /** Disregards the evictions so far, which is right only until the method begins. */
    void restart() {
        stamp = cache.stamp();
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        if (writes) {
            cache.write(key, value, stamp);
        } else {
            cache.fill(key, value, stamp);
        }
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
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        return cache.get(key, type);
    }

    @Override
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        return cache.get(key, loader);
    }

    @Override
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        return cache.retrieve(key, loader);
    }

    @Override
    public void evict(Object key) {
        cache.evict(key);
    }

    @Override
    public void clear() {
        cache.clear();
    }
}
