/**
 * Keeps a node's local caches coherent with those of its application's other nodes. It sends what the application
 * evicts, carries out what peers and operators evict, and clears a cache when an eviction was lost.
 */
@NullMarked
package dev.busbar.client.cache;

import org.jspecify.annotations.NullMarked;
