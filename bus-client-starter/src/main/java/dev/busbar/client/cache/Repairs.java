package dev.busbar.client.cache;

import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.transport.Threads;
import dev.busbar.client.events.Recent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Finds lost evictions, and clears what they may have left stale. A cache is spared if all its loads began after the
 * lost eviction, so a node that joins a busy fleet clears nothing.
 */
final class Repairs implements AutoCloseable {

    private static final Log log = LogFactory.getLog(Repairs.class);

    /** Forgetting a series that is still in use costs one clear. */
    private static final int REMEMBERED_SERIES = 50_000;

    private final LocalCaches caches;
    private final Clears clears;
    private final Duration delay;
    private final boolean enabled;
    private final Map<Source, Series> series = Recent.map(REMEMBERED_SERIES);
    private final ScheduledExecutorService timer = new ScheduledThreadPoolExecutor(
            1, Threads.named("busbar-cache-repair"), new ThreadPoolExecutor.DiscardPolicy());

    Repairs(LocalCaches caches, Clears clears, CoherenceProperties settings) {
        this.caches = caches;
        this.clears = clears;
        this.delay = settings.repairDelay();
        this.enabled = settings.repair();
    }

    void arrived(String publisher, EvictionBatch batch) {
        if (!enabled) {
            return;
        }
        if (batch.after() > 0) {
            expect(new Watermark(publisher, batch.cache(), batch.after(), batch.afterAgeMillis()), Clears.Reason.GAP);
        }
        series(publisher, batch.cache()).account(batch.after(), batch.through());
    }

    /** Takes note that nothing up to the watermark is missing. */
    void done(Watermark mark) {
        series(mark.publisher(), mark.cache()).account(0, mark.number());
    }

    /** Takes note that the evictions up to the watermark exist, and gives any that are missing time to arrive. */
    void expect(Watermark mark, Clears.Reason reason) {
        Series known = series(mark.publisher(), mark.cache());
        if (!enabled || known.isSettledThrough(mark.number())) {
            return;
        }
        long evictedAt = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(mark.ageMillis());
        if (isHarmless(mark.cache(), evictedAt)) {
            known.account(0, mark.number());
        } else if (known.learnOf(mark.number())) {
            later(delay, () -> {
                if (!known.isSettledThrough(mark.number())) {
                    atRisk(mark.cache(), evictedAt).forEach(cache -> clears.clear(cache, reason));
                    known.account(0, mark.number());
                }
            });
        }
    }

    /** For when any eviction up to now may have been missed. */
    void clearAll(Clears.Reason reason) {
        if (enabled) {
            caches.names().forEach(name -> clear(name, reason));
        }
    }

    void clear(String name, Clears.Reason reason) {
        long now = System.nanoTime();
        later(Duration.ZERO, () -> atRisk(name, now).forEach(cache -> clears.clear(cache, reason)));
    }

    /** A cache that throws must not break the check-in or the delivery that asks. */
    private boolean isHarmless(String name, long evictedAt) {
        try {
            return atRisk(name, evictedAt).isEmpty();
        } catch (RuntimeException e) {
            return false;
        }
    }

    private List<CoherentCache> atRisk(String name, long evictedAt) {
        return caches.named(name).stream()
                .filter(cache -> cache.mayPredate(evictedAt))
                .toList();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void later(Duration pause, Runnable repair) {
        timer.schedule(
                () -> {
                    try {
                        repair.run();
                    } catch (RuntimeException e) {
                        log.warn("Could not clear a cache that may be stale, and will try again: "
                                + e.getClass().getName());
                        later(delay, repair);
                    }
                },
                pause.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    /** Putting it in again keeps a series that is in use from being forgotten. */
    private synchronized Series series(String publisher, String cache) {
        Source source = new Source(publisher, cache);
        Series known = Objects.requireNonNullElseGet(series.remove(source), Series::new);
        series.put(source, known);
        return known;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private record Source(String publisher, String cache) {}
}
