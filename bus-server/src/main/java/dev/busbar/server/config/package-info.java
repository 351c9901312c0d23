/**
 * The Config Server API, answered from snapshots through the stock controllers. A set whose newest commit is broken
 * keeps its last good one.
 */
@NullMarked
package dev.busbar.server.config;

import org.jspecify.annotations.NullMarked;
