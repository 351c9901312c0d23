package dev.busbar.client.cache;

import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.cache.configuration.MutableConfiguration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.jcache.JCacheCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** An application with one cache. A test passes in what each call loads, and the setting {@code kind} picks the cache. */
class Catalog {

    static final String ITEMS = "items";

    @Cacheable(cacheNames = ITEMS, key = "#key")
    public String get(Object key, Supplier<String> load) {
        return load.get();
    }

    @Cacheable(cacheNames = ITEMS, key = "#key", sync = true)
    public String getOnce(Object key, Supplier<String> load) {
        return load.get();
    }

    @Cacheable(cacheNames = ITEMS, key = "#key")
    public CompletableFuture<String> getLater(Object key, Supplier<CompletableFuture<String>> load) {
        return load.get();
    }

    @Cacheable(cacheNames = ITEMS, key = "#key", sync = true)
    public CompletableFuture<String> getOnceLater(Object key, Supplier<CompletableFuture<String>> load) {
        return load.get();
    }

    @CachePut(cacheNames = ITEMS, key = "#key")
    public String put(Object key, Supplier<String> write) {
        return write.get();
    }

    @CacheEvict(cacheNames = ITEMS, key = "#key")
    public void evict(Object key) {}

    @CacheEvict(cacheNames = ITEMS, allEntries = true)
    public void evictAll() {}

    @CacheEvict(cacheNames = ITEMS, key = "#key", beforeInvocation = true)
    @Cacheable(cacheNames = ITEMS, key = "#key")
    public String reload(Object key, Supplier<String> load) {
        return load.get();
    }

    @CacheEvict(cacheNames = ITEMS, allEntries = true, beforeInvocation = true)
    @CachePut(cacheNames = ITEMS, key = "#key")
    public String replaceAll(Object key, Supplier<String> write) {
        return write.get();
    }

    static JCacheCacheManager jcache(MutableConfiguration<?, ?> settings) {
        javax.cache.CacheManager caches = new CaffeineCachingProvider().getCacheManager();
        caches.createCache(ITEMS, settings.setStoreByValue(false));
        return new JCacheCacheManager(caches);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @Import(Catalog.class)
    static class App {

        @Bean
        CacheManager cacheManager(@Value("${kind:caffeine}") String kind) {
            if (kind.equals("simple")) {
                return new ConcurrentMapCacheManager();
            }
            if (kind.startsWith("jcache")) {
                JCacheCacheManager manager = jcache(new MutableConfiguration<>());
                manager.setTransactionAware(kind.equals("jcache-transactional"));
                return manager;
            }
            CaffeineCacheManager manager = new CaffeineCacheManager();
            manager.setAsyncCacheMode(kind.equals("async"));
            return manager;
        }
    }
}
