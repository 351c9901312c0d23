package dev.busbar.client.cache;

import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.eviction.CacheReport;
import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The node as one of its application's nodes: what it tells the server about caches, and what it learns. */
final class Membership implements CacheCheckIn {

    private static final Log log = LogFactory.getLog(Membership.class);

    private final String application;
    private final String node;
    private final EvictionBuffer buffer;
    private final Repairs repairs;
    private final Duration patience;

    private volatile @Nullable Seal seal;
    private @Nullable String cursor;
    private long lastReply = System.nanoTime();
    private boolean warned;

    /** @param patience how long the server is sure to keep a watermark */
    Membership(String application, String node, EvictionBuffer buffer, Repairs repairs, Duration patience) {
        this.application = application;
        this.node = node;
        this.buffer = buffer;
        this.repairs = repairs;
        this.patience = patience;
    }

    /** What the application's batches are addressed to. It is compared as text, so a custom bus id changes nothing. */
    String destination() {
        return application + ":**";
    }

    String node() {
        return node;
    }

    /** None until the first check-in has been answered. */
    @Nullable
    Seal seal() {
        return seal;
    }

    @Override
    public synchronized CacheReport report() {
        return new CacheReport(application, buffer.watermarks(node), cursor, buffer.ageMillis());
    }

    @Override
    public synchronized void replied(@Nullable CacheReply reply) {
        if (reply == null) {
            if (!warned) {
                log.warn(
                        "The node's token may not act as '" + application + "'. Each eviction will clear a whole cache,"
                                + " and a lost one may go unnoticed. Add the name to the token's applications.");
            }
            warned = true;
            return;
        }
        seal = new Seal(reply.sealingKey());
        if (System.nanoTime() - lastReply > patience.toNanos()) {
            repairs.clearAll(Clears.Reason.SILENCE);
        }
        reply.watermarks().forEach(mark -> repairs.expect(mark, Clears.Reason.WATERMARK));
        lastReply = System.nanoTime();
        cursor = reply.cursor();
    }
}
