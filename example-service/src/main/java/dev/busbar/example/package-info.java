/**
 * A small shop. Its config, its cache and its stock event are ordinary Spring code; only its orders use Busbar's API.
 */
@NullMarked
package dev.busbar.example;

import org.jspecify.annotations.NullMarked;
