package dev.busbar.bus.message;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operator's request to remove entries from a cache. With neither keys nor a prefix it means the whole cache.
 *
 * @param keys the keys as text
 * @param prefix what the text of further keys starts with
 */
public record Eviction(
        String cache, List<String> keys, @Nullable String prefix) {

    /** The type of the bus message that carries an eviction. */
    public static final String TYPE = "BusbarEviction";

    public Eviction {
        requireNonNull(cache, "cache");
        keys = List.copyOf(keys);
    }

    public boolean coversWholeCache() {
        return keys.isEmpty() && prefix == null;
    }

    /** Leaves the keys out, since they can be personal data. */
    @Override
    public String toString() {
        return "Eviction[" + cache + "]";
    }
}
