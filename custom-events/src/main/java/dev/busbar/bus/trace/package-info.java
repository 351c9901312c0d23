/**
 * The lines of {@code /actuator/bustrace}. They have the stock fields, and a receipt adds its outcome.
 */
@NullMarked
package dev.busbar.bus.trace;

import org.jspecify.annotations.NullMarked;
