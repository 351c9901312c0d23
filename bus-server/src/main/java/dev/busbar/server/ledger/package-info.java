/**
 * The server's memory: events, receipts and nodes in SQLite. Writes are batched on one thread, and a caller that needs
 * them on disk waits for a flush.
 */
@NullMarked
package dev.busbar.server.ledger;

import org.jspecify.annotations.NullMarked;
