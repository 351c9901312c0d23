/**
 * Events on a node: what arrives is decoded, handled in order and answered, and what the application publishes is
 * sent. Only classes that the application registered are ever decoded.
 */
@NullMarked
package dev.busbar.client.events;

import org.jspecify.annotations.NullMarked;
