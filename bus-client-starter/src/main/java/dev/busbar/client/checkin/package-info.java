/**
 * Keeps a node at its target. An announcement makes it check in at once, and the periodic check-in makes up for any
 * that is lost.
 */
@NullMarked
package dev.busbar.client.checkin;

import org.jspecify.annotations.NullMarked;
