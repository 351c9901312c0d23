/**
 * {@code POST /monitor}. A webhook is only a hint, so this package needs no parser for each git host: it checks the
 * sender's proof and looks for a repository that it knows.
 */
@NullMarked
package dev.busbar.server.webhook;

import org.jspecify.annotations.NullMarked;
