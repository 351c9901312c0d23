/**
 * The server's part in cache coherence: each application's sealing key, and the watermarks that reveal a lost
 * eviction. No cache key ever comes here.
 */
@NullMarked
package dev.busbar.server.caches;

import org.jspecify.annotations.NullMarked;
