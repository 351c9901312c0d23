package dev.busbar.client.cache;

import static dev.busbar.client.support.Cluster.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.message.Eviction;
import dev.busbar.client.support.Cluster.Member;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCache;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.support.NoOpCache;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;

class CacheSharingTest extends PairTest {

    @ParameterizedTest
    @ValueSource(strings = {"caffeine", "async", "simple", "jcache", "jcache-transactional"})
    void everyWayOfEvictingReachesTheOtherNodeAndTakesNoOtherKey(String kind) {
        start("kind=" + kind);
        fill(reader, 1, 2, 3, 4, 5);

        catalog(writer).evict(1);
        catalog(writer).put(2, () -> "new");
        items(writer).evict(3);
        items(writer).evictIfPresent(4);
        settle();

        assertThat(cached(reader, 1, 2, 3, 4, 5)).containsExactly(5);
        assertThat(items(writer).get(2, String.class)).isEqualTo("new");
        assertThat(numbered(reader)).as("what arrives is not sent on").isZero();

        for (Runnable clear : List.<Runnable>of(
                catalog(writer)::evictAll,
                items(writer)::clear,
                items(writer)::invalidate,
                writer.bean(CacheManager.class)::resetCaches)) {
            fill(reader, 5);
            clear.run();
            settle();
            assertThat(cached(reader, 5)).isEmpty();
        }
    }

    @Test
    void aFillEvictsNothingAnywhere() {
        start("kind=async");
        Catalog catalog = catalog(writer);

        catalog.get(1, () -> "a");
        catalog.getOnce(2, () -> "a");
        catalog.getLater(3, () -> CompletableFuture.supplyAsync(() -> "a")).join();
        catalog.getOnceLater(4, () -> CompletableFuture.supplyAsync(() -> "a")).join();
        items(writer).put(5, "a");

        assertThat(cached(writer, 1, 2, 3, 4, 5)).hasSize(5);
        assertThat(numbered(writer)).isZero();
    }

    @Test
    void aMethodThatEvictsBeforeItLoadsKeepsWhatItLoaded() {
        start();
        fill(writer, 1);

        catalog(writer).reload(1, () -> "new");

        assertThat(items(writer).get(1, String.class)).isEqualTo("new");
    }

    @Test
    void aMethodThatClearsBeforeItWritesKeepsWhatItWrote() {
        start();
        fill(writer, 1, 2);

        catalog(writer).replaceAll(1, () -> "new");

        assertThat(items(writer).get(1, String.class)).isEqualTo("new");
        assertThat(cached(writer, 2)).isEmpty();
    }

    @Test
    void anotherApplicationsCacheOfTheSameNameIsLeftAlone() {
        start();
        Member other = cluster.start("billing", Catalog.App.class);
        Member otherPeer = cluster.start("billing", Catalog.App.class);
        fill(other, 1, 2);

        catalog(writer).evictAll();
        settle();
        catalog(otherPeer).evict(2);

        soon().untilAsserted(() -> assertThat(cached(other, 1, 2)).containsExactly(1));
    }

    @Test
    void anExcludedCacheStaysPrivate() {
        start("busbar.cache.exclude=session*");

        writer.cache("sessions").evict(1);
        assertThat(numbered(writer)).isZero();

        items(writer).evict(1);
        assertThat(numbered(writer)).isOne();
    }

    @Test
    void withCoherenceOffNothingIsWrappedAndAnOperatorCanStillEvict() {
        start("busbar.cache.enabled=false");
        fill(reader, 1L, 2L);

        cluster.command(Eviction.TYPE, new Eviction(Catalog.ITEMS, List.of("1"), null), 2);

        assertThat(cached(reader, 1L, 2L)).containsExactly(2L);
        assertThat(reader.bean(CacheManager.class)).isExactlyInstanceOf(CaffeineCacheManager.class);
        assertThat(reader.bean(CacheInterceptor.class)).isExactlyInstanceOf(CacheInterceptor.class);
    }

    @Test
    void theConcreteTypesAndBootsCacheMetricsKeepWorking() {
        start(
                Booted.class,
                "spring.cache.type=caffeine",
                "spring.cache.cache-names=items",
                "spring.cache.caffeine.spec=recordStats");

        catalog(writer).get(1, () -> "a");
        catalog(writer).get(1, () -> "b");
        catalog(writer).getOnce(2, () -> "a");

        CaffeineCache cache = (CaffeineCache) writer.bean(Booted.class).manager.getCache(Catalog.ITEMS);
        assertThat(cache.getName()).isEqualTo(Catalog.ITEMS);
        assertThat(cache.getNativeCache().asMap()).containsOnlyKeys(1, 2);
        assertThat(writer.count("cache.gets", "result", "hit")).isOne();
        assertThat(writer.count("cache.gets", "result", "miss")).isEqualTo(2);
        cache.evict(1);
        assertThat(numbered(writer)).isOne();
    }

    @Test
    void severalManagersAreCoveredAndASharedCacheIsLeftAlone() {
        start(Several.class);
        List<String> locals = List.of("primary", "second", "sealedOff", "beans");
        locals.forEach(name -> managed(reader, name).put(1, "old"));
        managed(reader, "shared").put(1, "old");

        managed(writer, "shared").evict(1);
        assertThat(numbered(writer)).isZero();
        assertThat(managed(writer, "shared")).isExactlyInstanceOf(Several.SharedCache.class);

        managed(writer, "second").evict(2);
        writer.context().getBean("itemsBean", Cache.class).evict(2);
        writer.bean(Several.class).writeThroughFinalManager(1);
        settle();

        assertThat(numbered(writer)).isEqualTo(3);
        assertThat(locals)
                .allSatisfy(name -> assertThat(managed(reader, name).get(1)).isNull());
        assertThat(managed(reader, "shared").get(1)).isNotNull();
    }

    private static Cache managed(Member node, String manager) {
        return node.context().getBean(manager, CacheManager.class).getCache(Catalog.ITEMS);
    }

    @Test
    void theJCacheAnnotationsTellAWriteFromAFillToo() {
        start(Jsr107.class, "kind=jcache");
        Jsr107.Users users = writer.bean(Jsr107.Users.class);
        reader.bean(Jsr107.Users.class).find("ann");

        users.find("bob");
        assertThat(numbered(writer)).isZero();
        items(writer).get("ann");
        users.save("ann", "new");
        settle();

        assertThat(cached(reader, "ann")).isEmpty();
    }

    @Test
    void anApplicationsOwnInterceptorTellsAWriteFromAFillToo() {
        start(OwnInterceptor.class, "kind=async");
        assertThat(writer.context().getBean("cacheInterceptor")).isNotInstanceOf(CoherentInterceptor.class);

        catalog(writer)
                .getLater(1, () -> CompletableFuture.supplyAsync(() -> "a"))
                .join();
        assertThat(numbered(writer)).isZero();

        items(writer).get(2);
        catalog(writer).put(2, () -> "new");
        assertThat(numbered(writer)).isOne();
    }

    @Test
    void anEvictionFromAnotherNodeNeverReachesAWriteThroughStore() {
        start(WritingThrough.class);
        fill(reader, 1, 2);

        catalog(writer).evict(1);
        settle();
        assertThat(cached(reader, 1)).isEmpty();
        fill(reader, 1);
        catalog(writer).evictAll();
        settle();

        assertThat(cached(reader, 1)).isEmpty();
        assertThat(reader.bean(WritingThrough.class).deletes).hasValue(0);
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @Import(Catalog.class)
    @ImportAutoConfiguration({
        org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration.class,
        org.springframework.boot.cache.autoconfigure.metrics.CacheMetricsAutoConfiguration.class
    })
    static class Booted {

        @Autowired
        CaffeineCacheManager manager;
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Several {

        @Bean
        @Primary
        static CacheManager primary() {
            return new CaffeineCacheManager();
        }

        @Bean
        static CacheManager second() {
            return new ConcurrentMapCacheManager();
        }

        @Bean
        static CacheManager sealedOff() {
            return new FinalManager();
        }

        @Bean
        static Cache itemsBean() {
            return new ConcurrentMapCache(Catalog.ITEMS);
        }

        @Bean
        static CacheManager beans(Cache itemsBean) {
            return managerOf(itemsBean);
        }

        @Bean
        static CacheManager shared() {
            return managerOf(new SharedCache());
        }

        private static CacheManager managerOf(Cache cache) {
            SimpleCacheManager manager = new SimpleCacheManager();
            manager.setCaches(List.of(cache));
            return manager;
        }

        @CachePut(cacheNames = Catalog.ITEMS, cacheManager = "sealedOff")
        public String writeThroughFinalManager(int key) {
            return "new";
        }

        static final class FinalManager extends ConcurrentMapCacheManager {}

        /** Of no local kind, as a Redis cache is. */
        static class SharedCache extends NoOpCache {

            private final Map<Object, Object> entries = new ConcurrentHashMap<>();

            SharedCache() {
                super(Catalog.ITEMS);
            }

            @Override
            public void put(Object key, Object value) {
                entries.put(key, value);
            }

            @Override
            public ValueWrapper get(Object key) {
                return entries.containsKey(key) ? () -> entries.get(key) : null;
            }

            @Override
            public boolean evictIfPresent(Object key) {
                return entries.remove(key) != null;
            }
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Import(Catalog.App.class)
    static class OwnInterceptor {

        @Bean
        static CacheInterceptor cacheInterceptor(CacheOperationSource operations) {
            CacheInterceptor own = new CacheInterceptor() {};
            own.setCacheOperationSource(operations);
            return own;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Import({Catalog.App.class, Jsr107.Users.class})
    static class Jsr107 {

        static class Users {

            @CacheResult(cacheName = Catalog.ITEMS)
            public String find(String name) {
                return "old";
            }

            @javax.cache.annotation.CachePut(cacheName = Catalog.ITEMS)
            public void save(@CacheKey String name, @CacheValue String value) {}
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @Import(Catalog.class)
    static class WritingThrough implements javax.cache.integration.CacheWriter<Object, Object> {

        final AtomicInteger deletes = new AtomicInteger();

        @Bean
        CacheManager cacheManager() {
            return Catalog.jcache(new javax.cache.configuration.MutableConfiguration<>()
                    .setCacheWriterFactory(() -> this)
                    .setWriteThrough(true));
        }

        @Override
        public void write(javax.cache.Cache.Entry<?, ?> entry) {}

        @Override
        public void writeAll(Collection<javax.cache.Cache.Entry<?, ?>> entries) {}

        @Override
        public void delete(Object key) {
            deletes.incrementAndGet();
        }

        @Override
        public void deleteAll(Collection<?> keys) {
            deletes.addAndGet(keys.size());
        }
    }
}
