package dev.busbar.bus.eviction;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * The part of a check-in's reply that is about caches.
 *
 * @param sealingKey the application's key, in Base64
 * @param watermarks those of other publishers that have changed since the node's cursor
 * @param cursor what the node sends next time; only the server can read it
 */
public record CacheReply(String sealingKey, List<Watermark> watermarks, String cursor) {

    public CacheReply {
        requireNonNull(sealingKey, "sealingKey");
        requireNonNull(cursor, "cursor");
        watermarks = List.copyOf(watermarks);
    }

    @Override
    public String toString() {
        return "CacheReply" + watermarks;
    }
}
