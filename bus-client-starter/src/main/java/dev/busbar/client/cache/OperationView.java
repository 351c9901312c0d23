package dev.busbar.client.cache;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * A cache as one call of a {@code @Cacheable} or {@code @CachePut} method sees it. It knows when that call began, on
 * whichever thread its value arrives, and whether the value is a fill or a write.
 */
final class OperationView implements Cache {

    private final CoherentCache cache;
    private final boolean writes;
    private long stamp;

    OperationView(CoherentCache cache, boolean writes) {
        this.cache = cache;
        this.writes = writes;
        this.stamp = cache.stamp();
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
            stamp = cache.stamp();
        }
        return found;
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
