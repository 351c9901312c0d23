/**
 * Evicts entries from a node's caches when an operator asks for it.
 */
@NullMarked
package dev.busbar.client.cache;

import org.jspecify.annotations.NullMarked;
