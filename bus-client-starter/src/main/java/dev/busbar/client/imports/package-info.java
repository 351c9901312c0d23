/**
 * Where a node's config comes from: the server, its other imports, and the copy that it saved. It builds the candidate
 * that a refresh then validates.
 */
@NullMarked
package dev.busbar.client.imports;

import org.jspecify.annotations.NullMarked;
