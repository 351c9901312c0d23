/**
 * Bare mirrors of the config repositories, and immutable snapshots of their commits. Nothing here checks a file out.
 */
@NullMarked
package dev.busbar.server.git;

import org.jspecify.annotations.NullMarked;
