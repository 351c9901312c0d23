/**
 * The messages on the bus, in the JSON that Spring Cloud Bus uses. Reading one never loads a class that it names.
 */
@NullMarked
package dev.busbar.bus.message;

import org.jspecify.annotations.NullMarked;
