/**
 * The ways in which work reaches the server besides webhooks: the {@code bus*} endpoints, and the bus itself. Both end
 * in an event with a verdict.
 */
@NullMarked
package dev.busbar.server.commands;

import org.jspecify.annotations.NullMarked;
