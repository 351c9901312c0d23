/**
 * What an application's nodes tell each other, and the server, to keep their caches coherent. Cache keys appear here
 * only sealed.
 */
@NullMarked
package dev.busbar.bus.eviction;

import org.jspecify.annotations.NullMarked;
