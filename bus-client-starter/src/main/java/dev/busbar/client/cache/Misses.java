package dev.busbar.client.cache;

import dev.busbar.client.events.Recent;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each thread has lately looked for in vain, so that a hand-written "get, load, put" is guarded like a fill. */
final class Misses {

    private static final int REMEMBERED = 256;

    /** Stamps by hash, so that no thread holds on to a key. */
    @SuppressWarnings("ThreadLocalUsage") // One for each cache.
    private final ThreadLocal<@Nullable Map<Integer, Long>> stamps = new ThreadLocal<>();

    void note(Object key, long stamp) {
        Map<Integer, Long> own = stamps.get();
        if (own == null) {
            own = Recent.map(REMEMBERED);
            stamps.set(own);
        }
        own.put(key.hashCode(), stamp);
    }

    /** Forgets this thread's miss of the key, and returns its stamp. */
    @Nullable
    Long take(Object key) {
        Map<Integer, Long> own = stamps.get();
        return own == null ? null : own.remove(key.hashCode());
    }

    void forgetAll() {
        stamps.remove();
    }
}
