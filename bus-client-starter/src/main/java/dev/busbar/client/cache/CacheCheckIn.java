package dev.busbar.client.cache;

import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.eviction.CacheReport;
import org.jspecify.annotations.Nullable;

/** What cache coherence needs from a check-in. */
public interface CacheCheckIn {

    /** What to send with the next check-in. */
    CacheReport report();

    /** Takes in the server's answer; there is none if the node's token may not act as its application. */
    void replied(@Nullable CacheReply reply);
}
