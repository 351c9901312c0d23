/**
 * Starts servers, nodes, brokers and git repositories as real processes on loopback. The demo, the benchmark and the
 * system tests all stand on it.
 */
@NullMarked
package dev.busbar.harness;

import org.jspecify.annotations.NullMarked;
