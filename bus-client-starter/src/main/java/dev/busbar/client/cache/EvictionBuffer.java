package dev.busbar.client.cache;

import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.eviction.Watermark;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This node's evictions, numbered and waiting to be sent. Adding one takes a short lock and never fails: what does not
 * fit, or cannot be carried, turns into a clear of its cache.
 */
final class EvictionBuffer {

    /** What fits in one message, once sealed and in Base64. */
    private static final int MAX_RUN_BYTES = 700_000;

    private final KeyCodec codec = new KeyCodec();
    private final Semaphore work = new Semaphore(0);
    private final Mark created = new Mark(0, System.nanoTime());
    private final int maxKeys;

    private final Map<String, Mark> marks = new HashMap<>();
    private Map<String, Run> waiting = new LinkedHashMap<>();
    private int keys;
    private long overflows;

    EvictionBuffer(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    KeyCodec codec() {
        return codec;
    }

    /** @param key none means the whole cache */
    void add(String cache, @Nullable Object key) {
        String text = key == null ? null : codec.write(key);
        synchronized (this) {
            Mark last = marks.getOrDefault(cache, created);
            marks.put(cache, new Mark(last.number() + 1, System.nanoTime()));
            if (waiting.isEmpty()) {
                wake();
            }
            Run run = waiting.computeIfAbsent(cache, name -> new Run(name, last));
            run.through = last.number() + 1;
            add(run, text);
        }
    }

    private void add(Run run, @Nullable String text) {
        if (text == null) {
            collapse(run);
        } else if (!run.whole && run.keys.add(text)) {
            keys++;
            run.bytes += 2 + text.length() * (text.chars().allMatch(c -> c > 0 && c < 0x80) ? 1 : 3);
            if (run.bytes > MAX_RUN_BYTES || keys > maxKeys) {
                overflows++;
                collapse(
                        run.bytes > MAX_RUN_BYTES
                                ? run
                                : Collections.max(waiting.values(), Comparator.comparingInt(each -> each.keys.size())));
            }
        }
    }

    private void collapse(Run run) {
        keys -= run.keys.size();
        run.keys = Set.of();
        run.whole = true;
    }

    /** Waits until there may be something to send. */
    void await() throws InterruptedException {
        work.acquire();
        work.drainPermits();
    }

    void wake() {
        work.release();
    }

    /** Takes all that waits. */
    synchronized List<Run> drain() {
        List<Run> runs = List.copyOf(waiting.values());
        waiting = new LinkedHashMap<>();
        keys = 0;
        return runs;
    }

    /** Takes back a run that could not be sent, and joins it with what has come since. */
    synchronized void putBack(Run unsent) {
        wake();
        Run later = waiting.put(unsent.cache, unsent);
        keys += unsent.keys.size();
        if (later != null) {
            keys -= later.keys.size();
            unsent.through = later.through;
            later.keys.forEach(text -> add(unsent, text));
            if (later.whole) {
                collapse(unsent);
            }
        }
    }

    /** They count what still waits too, so that peers find out even if the broker never takes it. */
    synchronized List<Watermark> watermarks(String publisher) {
        return marks.entrySet().stream()
                .map(mark -> new Watermark(
                        publisher,
                        mark.getKey(),
                        mark.getValue().number(),
                        mark.getValue().ageMillis()))
                .toList();
    }

    /** The buffer is older than any cache. */
    long ageMillis() {
        return created.ageMillis();
    }

    synchronized long overflows() {
        return overflows;
    }

    /** The number of an eviction, and its {@link System#nanoTime}. */
    record Mark(long number, long at) {

        long ageMillis() {
            return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - at);
        }
    }

    /** Consecutive evictions from one cache. */
    static final class Run {

        private final String cache;
        private final Mark after;
        private long through;
        private Set<String> keys = new HashSet<>();
        private int bytes;
        private boolean whole;

        private Run(String cache, Mark after) {
            this.cache = cache;
            this.after = after;
        }

        /** The batch for the run. Without a seal, it asks for the whole cache. */
        EvictionBatch batch(String publisher, @Nullable Seal seal) {
            return new EvictionBatch(
                    cache,
                    after.number(),
                    through,
                    after.ageMillis(),
                    whole || seal == null ? null : seal.close(keys, publisher, cache, through));
        }
    }
}
