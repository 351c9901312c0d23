/**
 * Carries bus messages over any Spring Cloud Stream binder. It binds channels directly, so that an application's
 * functions, converters and default group neither affect the bus nor are affected by it.
 */
@NullMarked
package dev.busbar.bus.transport;

import org.jspecify.annotations.NullMarked;
