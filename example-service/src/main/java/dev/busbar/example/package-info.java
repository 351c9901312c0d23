/**
 * A small shop. It is ordinary Spring Cloud code, and imports nothing from Busbar.
 */
@NullMarked
package dev.busbar.example;

import org.jspecify.annotations.NullMarked;
