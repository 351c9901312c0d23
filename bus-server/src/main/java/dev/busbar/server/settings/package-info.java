/**
 * The server's own settings, and the defaults that it derives from them. Secrets that nobody gave are generated here.
 */
@NullMarked
package dev.busbar.server.settings;

import org.jspecify.annotations.NullMarked;
