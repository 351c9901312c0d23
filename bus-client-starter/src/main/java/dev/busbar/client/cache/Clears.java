package dev.busbar.client.cache;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Clears caches that the application did not ask to have cleared, and accounts for it. */
final class Clears {

    private static final Log log = LogFactory.getLog(Clears.class);

    /** Why a cache is cleared. */
    enum Reason {
        GAP("an eviction was lost on the bus"),
        WATERMARK("the server knows of an eviction that did not arrive"),
        RECONNECT("the connection to the broker was lost"),
        SILENCE("the server could not be reached for too long"),
        SEAL("the node does not have the key that an eviction was sealed with"),
        KEY("an evicted key could not be used on this node"),
        STORE("it overrides evict or writes through, so that a key cannot be removed alone");

        private final String text;

        Reason(String text) {
            this.text = text;
        }
    }

    private final Map<Reason, Counter> counters = new EnumMap<>(Reason.class);

    Clears(MeterRegistry meters) {
        for (Reason reason : Reason.values()) {
            counters.put(
                    reason,
                    Counter.builder("busbar.cache.clears")
                            .description("Caches that were cleared because they may have been stale")
                            .tag("reason", reason.name().toLowerCase(Locale.ROOT))
                            .register(meters));
        }
    }

    void clear(CoherentCache cache, Reason reason) {
        cache.discard(null);
        count(cache.getName(), reason);
    }

    void count(String cache, Reason reason) {
        Counter counter = requireNonNull(counters.get(reason));
        counter.increment();
        // A lasting fault must not flood the log.
        if (Long.bitCount((long) counter.count()) == 1) {
            log.info("Cleared the cache '" + cache + "', because " + reason.text);
        }
    }
}
