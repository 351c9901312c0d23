package dev.busbar.server.config;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Selection;
import java.util.List;
import java.util.function.Supplier;

/** What the fleet needs to know about config: what each set should be running. */
public interface ConfigCatalog {

    /** Fetches whatever a set needs and the server has never seen. */
    void prepare(ConfigSet set);

    /** The set's stable config, from memory and the mirror alone. */
    Stable stable(ConfigSet set);

    /** What is wrong with these files at the head of a branch, whether or not any known node loads them. */
    List<Problem> inspect(Selection branch, List<String> changedFiles);

    /** What a set should be running. */
    sealed interface Stable {

        /** Why the newest commit is not the one that is served. */
        List<Problem> problems();
    }

    /**
     * The server knows the config.
     *
     * @param branchesOf the repositories whose branches the set follows; none if it is pinned
     */
    record Known(String digest, Supplier<SetContent> content, List<Mirror> branchesOf, List<Problem> problems)
            implements Stable {}

    /** There is nothing to serve: git has never been reached, or no commit is good. */
    record Unavailable(List<Problem> problems) implements Stable {}

    /** A stock back end has the config, and it may depend on who asks, so each node fetches its own. */
    record Opaque(List<Problem> problems) implements Stable {}
}
