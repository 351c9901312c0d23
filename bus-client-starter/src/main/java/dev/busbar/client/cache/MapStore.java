package dev.busbar.client.cache;

import java.util.Map;
import java.util.stream.Stream;

/**
 * A cache that is a map, as Caffeine's and the simple one are. A load holds the lock of its key, so only keys that are
 * present are ever removed: an eviction then does not wait for the load that it makes stale.
 */
record MapStore(Map<Object, ?> map, boolean hasSameKeys, boolean loadsOnGet, boolean holdsFutures) implements Store {

    @Override
    public boolean contains(Object key) {
        return map.containsKey(key);
    }

    @Override
    public boolean remove(Object key) {
        if (!hasSameKeys) {
            return drain();
        }
        if (contains(key)) {
            map.remove(key);
        }
        return false;
    }

    @Override
    public void clear() {
        map.keySet().forEach(map::remove);
    }

    @Override
    public Stream<Object> keys() {
        return map.keySet().stream();
    }
}
