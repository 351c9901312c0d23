/**
 * What became of each event: who was expected, who answered, and the status that sums it up. The ledger holds the
 * facts; memory only knows who is still awaited.
 */
@NullMarked
package dev.busbar.server.verdict;

import org.jspecify.annotations.NullMarked;
