/**
 * The tour that {@code ./demo} gives. It uses only the HTTP API that a user would.
 */
@NullMarked
package dev.busbar.demo;

import org.jspecify.annotations.NullMarked;
