package dev.busbar.client.imports;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The copy of its last good config from which a node starts when the server is unreachable.
 *
 * @param enabled whether to keep and use the copy
 * @param dir folder for the copy; by default .busbar/config in the user's home
 */
@ConfigurationProperties(SavedConfigProperties.PREFIX)
public record SavedConfigProperties(
        @DefaultValue("true") boolean enabled, @Nullable String dir) {

    static final String PREFIX = "busbar.saved-config";

    Path folder() {
        return dir == null ? Path.of(System.getProperty("user.home"), ".busbar", "config") : Path.of(dir);
    }
}
