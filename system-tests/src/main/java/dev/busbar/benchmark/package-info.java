/**
 * Measures Busbar beside the stock stack, on the same broker, repository and application code. It is run by hand, on a
 * machine that does nothing else.
 */
@NullMarked
package dev.busbar.benchmark;

import org.jspecify.annotations.NullMarked;
