/**
 * What a node did with an event or a config change. Nothing here ever holds a config value.
 */
@NullMarked
package dev.busbar.bus.receipt;

import org.jspecify.annotations.NullMarked;
