package dev.busbar.server.loading;

import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.git.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.PropertySource;

/**
 * What one config set resolves to in one commit.
 *
 * @param sources highest precedence first, each named after its path; none if loading failed
 * @param failure why loading failed
 * @param folders the folders that were searched
 * @param looked every path that loading looked at, with the content that it found there
 */
public record Loaded(
        List<PropertySource<?>> sources,
        @Nullable Problem failure,
        List<String> folders,
        Map<String, Optional<ObjectId>> looked) {

    /** Whether loading another commit would give this again, because it would find the same files. */
    public boolean holdsFor(Snapshot other, List<String> otherFolders) {
        return folders.equals(otherFolders)
                && looked.entrySet().stream()
                        .allMatch(look -> look.getValue().equals(Optional.ofNullable(other.file(look.getKey()))));
    }

    /** The file and line that an origin names. */
    public static @Nullable String place(@Nullable Origin origin) {
        if (origin instanceof PropertySourceOrigin wrapper) {
            return place(wrapper.getOrigin());
        }
        return origin instanceof TextResourceOrigin text && text.getResource() != null && text.getLocation() != null
                ? text.getResource().getDescription() + ":"
                        + (text.getLocation().getLine() + 1)
                : null;
    }
}
