/**
 * The Busbar server. Each package below it is one feature.
 */
@NullMarked
package dev.busbar.server;

import org.jspecify.annotations.NullMarked;
