package dev.busbar.server.git;

import dev.busbar.bus.checkin.ConfigSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * One label of one repository.
 *
 * @param searchPaths patterns for the folders that hold config, with placeholders, lowest precedence first
 */
public record Selection(Mirror mirror, String label, Mirror.Head head, List<String> searchPaths) {

    public boolean isSameBranch(Selection other) {
        return mirror.equals(other.mirror) && Objects.equals(head.branch(), other.head.branch());
    }

    /** The folders in which a commit holds the set's files, lowest precedence first. */
    public List<String> folders(Snapshot snapshot, ConfigSet set) {
        Set<String> folders = new LinkedHashSet<>();
        for (String path : searchPaths) {
            for (String profile : set.profileNames()) {
                for (String name : set.names()) {
                    folders.addAll(snapshot.folders(path.replace("{application}", name)
                            .replace("{profile}", profile)
                            .replace("{label}", label)));
                }
            }
        }
        return List.copyOf(folders);
    }
}
