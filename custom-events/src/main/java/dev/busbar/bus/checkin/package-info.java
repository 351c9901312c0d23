/**
 * The HTTP conversation between a node and the server. The node says what it runs, and the reply says what it should
 * run.
 */
@NullMarked
package dev.busbar.bus.checkin;

import org.jspecify.annotations.NullMarked;
