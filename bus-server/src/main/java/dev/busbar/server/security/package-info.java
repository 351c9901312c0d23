/**
 * Who a caller is and what it may do. Nothing but health and a signed webhook gets in without a token.
 */
@NullMarked
package dev.busbar.server.security;

import org.jspecify.annotations.NullMarked;
