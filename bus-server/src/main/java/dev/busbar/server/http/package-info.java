/**
 * What every HTTP endpoint shares. Errors are RFC 9457 problem details, and lists come in pages.
 */
@NullMarked
package dev.busbar.server.http;

import org.jspecify.annotations.NullMarked;
