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

    /** The stable config of each of the sets that one client loads, from memory and the mirrors alone. */
    List<Stable> stable(List<ConfigSet> sets);

    /** The repositories that could serve a set. */
    List<Mirror> repositoriesOf(ConfigSet set);

    /** What is wrong with these files at the head of a branch, whether or not any known node loads them. */
    List<Problem> inspect(Selection branch, List<String> changedFiles);

    /** What a set should be running. */
    sealed interface Stable {

        /** Why the newest commit is not the one that is served. */
        List<Hold> holds();
    }

    /**
     * The server knows the config.
     *
     * @param branchesOf the repositories whose branches the set follows; none if it is pinned
     */
    record Known(String digest, Supplier<SetContent> content, List<Mirror> branchesOf, List<Hold> holds)
            implements Stable {}

    /** There is nothing to serve: git has never been reached, or no commit is good. */
    record Unavailable(List<Hold> holds) implements Stable {}

    /** A stock back end has the config, and it may depend on who asks, so each node fetches its own. */
    record Opaque(List<Hold> holds) implements Stable {}

    /**
     * A fault that holds a set back.
     *
     * @param files changes whenever any of the set's files does, so that a push can tell whether it is affected
     */
    record Hold(Problem problem, int files) {}
}
