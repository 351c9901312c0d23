package dev.busbar.bus.eviction;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a check-in that is about caches.
 *
 * @param watermarks the node's own
 * @param cursor that of the last reply, if there was one
 * @param uptimeMillis how long the node has had caches; older evictions cannot concern it
 */
public record CacheReport(
        String application,
        List<Watermark> watermarks,
        @Nullable String cursor,
        long uptimeMillis) {

    public CacheReport {
        requireNonNull(application, "application");
        watermarks = List.copyOf(watermarks);
    }
}
