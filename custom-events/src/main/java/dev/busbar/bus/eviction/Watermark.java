package dev.busbar.bus.eviction;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.springframework.util.Assert;

/**
 * How far a publisher has counted in one cache. It shows the loss of an eviction that no other follows.
 *
 * @param ageMillis at least how long ago that eviction happened; an age needs no clocks to agree
 */
public record Watermark(String publisher, String cache, long number, long ageMillis) {

    /** A server keeps a watermark for longer than this, so a node that checks in within it misses none. */
    public static final Duration KEPT = Duration.ofHours(1);

    public Watermark {
        requireNonNull(publisher, "publisher");
        requireNonNull(cache, "cache");
        Assert.isTrue(number > 0 && ageMillis >= 0, "A watermark needs a number and an age");
    }

    /** An operator's eviction is a series of one, named after its event. */
    public static Watermark ofEvent(String event, String cache) {
        return new Watermark(event, cache, 1, 0);
    }

    public Watermark olderBy(long millis) {
        return new Watermark(publisher, cache, number, ageMillis + millis);
    }
}
