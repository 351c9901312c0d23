package dev.busbar.client.cache;

import java.util.Objects;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.cache.Cache;
import javax.cache.configuration.CompleteConfiguration;

/**
 * A JCache cache. Its {@code remove} and {@code removeAll} call the cache's writer, which would delete the data itself;
 * only {@code clear} does not.
 */
record JCacheStore(
        Cache<Object, Object> cache, Class<?> keyType, boolean hasSameKeys, boolean writesThrough, boolean loadsOnGet)
        implements Store {

    @SuppressWarnings("unchecked")
    static Store of(Object nativeCache, boolean sameKeys) {
        Cache<Object, Object> cache = (Cache<Object, Object>) nativeCache;
        CompleteConfiguration<Object, Object> settings = cache.getConfiguration(CompleteConfiguration.class);
        return new JCacheStore(
                cache, settings.getKeyType(), sameKeys, settings.isWriteThrough(), settings.isReadThrough());
    }

    @Override
    public boolean contains(Object key) {
        return keyType.isInstance(key) && cache.containsKey(key);
    }

    @Override
    public boolean remove(Object key) {
        if (!hasSameKeys || (writesThrough && contains(key))) {
            return drain();
        }
        if (contains(key)) {
            cache.remove(key);
        }
        return false;
    }

    @Override
    public void clear() {
        cache.clear();
    }

    @Override
    public Stream<Object> keys() {
        return StreamSupport.stream(cache.spliterator(), false)
                .filter(Objects::nonNull)
                .map(Cache.Entry::getKey);
    }

    @Override
    public boolean holdsFutures() {
        return false;
    }
}
