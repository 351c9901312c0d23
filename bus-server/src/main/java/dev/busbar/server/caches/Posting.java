package dev.busbar.server.caches;

import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.message.Digests;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The watermarks of one publisher, as they are stored.
 *
 * @param application whose nodes they are for; none for an operator's eviction
 * @param destination which nodes an operator's eviction is for
 */
record Posting(
        @Nullable String application, String destination, String publisher, List<Watermark> watermarks, Instant at) {

    /** The same with the ages that its watermarks have at a later time. */
    Posting asOf(Instant now) {
        long millis = Math.max(0, Duration.between(at, now).toMillis());
        return new Posting(
                application,
                destination,
                publisher,
                watermarks.stream().map(mark -> mark.olderBy(millis)).toList(),
                now);
    }

    String name() {
        return Digests.of(application + "\n" + publisher);
    }

    /** Each cache's number. */
    Map<String, Long> numbers() {
        return watermarks.stream().collect(Collectors.toMap(Watermark::cache, Watermark::number, Math::max));
    }
}
