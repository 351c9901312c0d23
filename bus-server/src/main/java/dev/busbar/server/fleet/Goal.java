package dev.busbar.server.fleet;

import dev.busbar.bus.checkin.SetContent;
import dev.busbar.server.config.ConfigCatalog;
import dev.busbar.server.git.Mirror;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The stable config of each of a node's sets, in the node's order. */
record Goal(List<ConfigCatalog.Stable> sets) {

    static Goal of(Node node, ConfigCatalog catalog) {
        return new Goal(catalog.stable(node.sets()));
    }

    /** Whether there is anything to hand to the node. */
    boolean isAvailable() {
        return sets.stream().noneMatch(ConfigCatalog.Unavailable.class::isInstance);
    }

    List<String> digests() {
        return sets.stream()
                .map(set -> set instanceof ConfigCatalog.Known known ? known.digest() : "")
                .toList();
    }

    List<SetContent> contents() {
        return sets.stream()
                .filter(ConfigCatalog.Known.class::isInstance)
                .map(set -> ((ConfigCatalog.Known) set).content().get())
                .toList();
    }

    /** Whether a set has moved away from its digest, on a branch of a repository that passes the test. */
    boolean hasMovedFrom(List<String> digests, Predicate<Mirror> repository) {
        return IntStream.range(0, Math.min(sets.size(), digests.size()))
                .anyMatch(i -> sets.get(i) instanceof ConfigCatalog.Known known
                        && !digests.get(i).isEmpty()
                        && !known.digest().equals(digests.get(i))
                        && known.branchesOf().stream().anyMatch(repository));
    }
}
