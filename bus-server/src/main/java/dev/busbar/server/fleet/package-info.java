/**
 * The nodes that check in, and what each of them has yet to do. An order stays with a node until it reports on it, so
 * a lost announcement only costs time.
 */
@NullMarked
package dev.busbar.server.fleet;

import org.jspecify.annotations.NullMarked;
