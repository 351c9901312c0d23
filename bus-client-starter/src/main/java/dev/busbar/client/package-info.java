/**
 * What an application calls to publish events. Everything else in the starter works without a line of code.
 */
@NullMarked
package dev.busbar.client;

import org.jspecify.annotations.NullMarked;
