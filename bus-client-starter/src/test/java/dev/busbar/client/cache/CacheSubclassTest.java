package dev.busbar.client.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

@ExtendWith(OutputCaptureExtension.class)
class CacheSubclassTest extends PairTest {

    @ParameterizedTest
    @ValueSource(strings = {"private", "final", "sealed"})
    void aCacheThatResistsSubclassingStartsAndStaysCoherent(String kind) {
        start(OwnCache.class, "kind=" + kind);
        fill(reader, 1, 2, 3, 4);

        catalog(writer).evict(1);
        catalog(writer).put(2, () -> "new");
        items(writer).evict(3);
        settle();

        assertThat(cached(reader, 1, 2, 3, 4)).containsExactly(4);
    }

    @Test
    void aCacheWithAPrivateConstructorKeepsItsType() {
        start(OwnCache.class, "kind=private");

        assertThat(items(writer)).isInstanceOf(Private.class);
    }

    @Test
    void aCacheBeanThatCannotBeSubclassedKeepsItsTypeAndIsWarnedOf(CapturedOutput log) {
        writer = cluster.start("shop", CacheBean.class);

        assertThat(writer.context().getBean("items")).isInstanceOf(Leaf.class);
        assertThat(log).containsOnlyOnce("on the bean 'items' stay on this node");
    }

    @Test
    void aClearInPlaceOfAKeysEvictionIsCounted() {
        start(OwnCache.class, "kind=evicting");
        fill(reader, 1, 2);

        catalog(writer).evict(1);
        settle();

        assertThat(cached(reader, 1, 2)).isEmpty();
        assertThat(reader.count("busbar.cache.clears", "reason", "store")).isOne();
        assertThat(writer.count("busbar.cache.clears")).isZero();
    }

    @Test
    void aManagersOwnMethodsAreWarnedOfOnce(CapturedOutput log) {
        cluster.start("billing", Catalog.App.class);
        assertThat(log).doesNotContain("stay on this node");

        cluster.start("shop", OwnManager.class);

        assertThat(log).containsOnlyOnce("in the methods [evictUser] of 'users' stay on this node");
    }

    static class Private extends ConcurrentMapCache {

        private Private() {
            super(Catalog.ITEMS);
        }
    }

    static final class Final extends ConcurrentMapCache {

        Final() {
            super(Catalog.ITEMS);
        }
    }

    static sealed class Sealed extends ConcurrentMapCache {

        Sealed() {
            super(Catalog.ITEMS);
        }
    }

    static final class Leaf extends Sealed {}

    static class Evicting extends ConcurrentMapCache {

        Evicting() {
            super(Catalog.ITEMS);
        }

        @Override
        public void evict(Object key) {
            getNativeCache().remove(key);
        }
    }

    static class Users extends CaffeineCacheManager {

        public void evictUser(Object key) {
            getCache("users").evict(key);
        }

        @Override
        public void setAllowNullValues(boolean allowed) {
            super.setAllowNullValues(false);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @Import(Catalog.class)
    static class OwnCache {

        @Bean
        CacheManager cacheManager(@Value("${kind}") String kind) {
            SimpleCacheManager manager = new SimpleCacheManager();
            manager.setCaches(List.of(
                    switch (kind) {
                        case "private" -> new Private();
                        case "final" -> new Final();
                        case "sealed" -> new Leaf();
                        default -> new Evicting();
                    }));
            return manager;
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class CacheBean {

        @Bean
        Sealed items() {
            return new Leaf();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnManager {

        @Bean
        Users users() {
            return new Users();
        }
    }
}
