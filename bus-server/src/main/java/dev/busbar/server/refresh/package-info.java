/**
 * Turns a webhook, a poll or a request into a refresh: fetch, find who is affected, order them, and tell the bus. Git
 * decides what changed, never the caller.
 */
@NullMarked
package dev.busbar.server.refresh;

import org.jspecify.annotations.NullMarked;
