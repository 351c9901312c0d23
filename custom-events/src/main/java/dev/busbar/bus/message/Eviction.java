package dev.busbar.bus.message;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * An operator's request to remove entries from a cache.
 *
 * @param keys the keys as text; none means the whole cache
 */
public record Eviction(String cache, List<String> keys) {

    /** The type of the bus message that carries an eviction. */
    public static final String TYPE = "BusbarEviction";

    public Eviction {
        requireNonNull(cache, "cache");
        keys = List.copyOf(keys);
    }
}
