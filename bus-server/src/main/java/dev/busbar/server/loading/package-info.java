/**
 * Runs Spring Boot's own config loading over a snapshot, so that precedence, profiles and imports are Spring's. It can
 * read nothing but that snapshot.
 */
@NullMarked
package dev.busbar.server.loading;

import org.jspecify.annotations.NullMarked;
