package dev.busbar.client.cache;

import java.util.stream.Stream;

/** The entries of a local cache, reached without counting hits, calling loaders or writing through. */
interface Store {

    boolean contains(Object key);

    /** Removes the key's entry. If the cache cannot do just that, it removes all, and returns whether there were any. */
    boolean remove(Object key);

    void clear();

    /** Clears the cache, and returns whether it had entries. */
    default boolean drain() {
        boolean hadEntries = hasEntries();
        clear();
        return hadEntries;
    }

    default boolean hasEntries() {
        return keys().findAny().isPresent();
    }

    Stream<Object> keys();

    /** Whether the stored keys are those that the application uses. */
    boolean hasSameKeys();

    /** Whether a plain look-up loads what is missing. */
    boolean loadsOnGet();

    /** Whether an asynchronous load has its entry from the start, so that removing the entry discards the result. */
    boolean holdsFutures();
}
