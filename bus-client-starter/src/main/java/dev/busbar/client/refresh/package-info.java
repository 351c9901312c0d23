/**
 * Moves a running application from one config to another. The change is validated first, applied whole or not at all,
 * and touches only the beans that it reaches.
 */
@NullMarked
package dev.busbar.client.refresh;

import org.jspecify.annotations.NullMarked;
