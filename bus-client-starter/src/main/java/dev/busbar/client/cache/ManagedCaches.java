package dev.busbar.client.cache;

import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** What a manager's facade hands out. It remembers the last answer for each name, since every cache hit comes by here. */
final class ManagedCaches {

    private final CacheManager manager;
    private final LocalCaches caches;
    private final ConcurrentHashMap<String, Entry> known = new ConcurrentHashMap<>();

    ManagedCaches(CacheManager manager, LocalCaches caches) {
        this.manager = manager;
        this.caches = caches;
    }

    /** The manager is asked each time, because it may have replaced the cache. */
    @Nullable
    Entry get(String name) {
        Cache cache = manager.getCache(name);
        Entry entry = known.get(name);
        if (entry != null && entry.original() == cache) {
            return entry;
        }
        return known.compute(
                name,
                (same, old) -> cache == null ? null : new Entry(cache, caches.facade(cache), caches.coherent(cache)));
    }

    /** Clears the coherent caches everywhere, before the manager drops or clears them behind their backs. */
    void beforeReset() {
        manager.getCacheNames().stream()
                .flatMap(name -> Stream.ofNullable(manager.getCache(name)))
                .flatMap(cache -> Stream.ofNullable(caches.coherent(Stores.undecorated(cache))))
                .forEach(Cache::clear);
        known.clear();
    }

    /** @param coherent none if the cache is shared, excluded or inside a decorator */
    record Entry(Cache original, Cache facade, @Nullable CoherentCache coherent) {}
}
