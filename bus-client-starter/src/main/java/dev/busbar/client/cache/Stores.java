package dev.busbar.client.cache;

import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.List;
import java.util.function.UnaryOperator;
import org.springframework.cache.Cache;
import org.springframework.cache.caffeine.CaffeineCache;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.jcache.JCacheCache;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.util.ClassUtils;

/** Knows the kinds of cache. Each optional library is touched only once a cache of its kind has been seen. */
final class Stores {

    private static final boolean CONTEXT_SUPPORT =
            ClassUtils.isPresent("org.springframework.cache.caffeine.CaffeineCache", Stores.class.getClassLoader());

    /** Products whose entries all nodes share, also when they come as a JCache provider or as a map. */
    private static final List<String> SHARED = List.of(
            "org.springframework.data.",
            "org.redisson.",
            "com.hazelcast.",
            "org.infinispan.",
            "org.apache.ignite.",
            "org.apache.geode.",
            "com.tangosol.",
            "com.oracle.coherence.");

    private Stores() {}

    static boolean isShared(Object cacheOrManager) {
        return SHARED.stream().anyMatch(cacheOrManager.getClass().getName()::startsWith);
    }

    static boolean isOfLocalKind(Cache cache) {
        return cache instanceof ConcurrentMapCache
                || (CONTEXT_SUPPORT && (cache instanceof CaffeineCache || cache instanceof JCacheCache));
    }

    /** The store of a cache that is of a local kind. */
    static Store of(Cache cache) {
        // A subclass with an eviction of its own may store its keys in another form.
        boolean sameKeys = ClassUtils.getMethod(cache.getClass(), "evict", Object.class)
                .getDeclaringClass()
                .getName()
                .startsWith(Cache.class.getPackageName());
        if (cache instanceof ConcurrentMapCache simple) {
            return new MapStore(simple.getNativeCache(), sameKeys, false, false);
        }
        return cache instanceof CaffeineCache
                ? Caffeines.of(cache, sameKeys)
                : JCacheStore.of(cache.getNativeCache(), sameKeys);
    }

    /** The cache inside a transaction-aware decorator, or else the cache itself. */
    static Cache undecorated(Cache cache) {
        return CONTEXT_SUPPORT && cache instanceof TransactionAwareCacheDecorator decorator
                ? decorator.getTargetCache()
                : cache;
    }

    /** Replaces a cache. One inside a transaction-aware decorator stays inside one. */
    static Cache replace(Cache cache, UnaryOperator<Cache> replacement) {
        Cache inner = undecorated(cache);
        Cache replaced = replacement.apply(inner);
        if (replaced == inner) {
            return cache;
        }
        return inner == cache ? replaced : Decorators.around(replaced);
    }

    private static final class Decorators {

        static Cache around(Cache cache) {
            return new TransactionAwareCacheDecorator(cache);
        }
    }

    private static final class Caffeines {

        static Store of(Cache cache, boolean sameKeys) {
            CaffeineCache caffeine = (CaffeineCache) cache;
            boolean loading = caffeine.getNativeCache() instanceof LoadingCache;
            try {
                return new MapStore(caffeine.getAsyncCache().asMap(), sameKeys, loading, true);
            } catch (IllegalStateException notAsynchronous) {
                return new MapStore(caffeine.getNativeCache().asMap(), sameKeys, loading, false);
            }
        }
    }
}
