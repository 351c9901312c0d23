package dev.busbar.client.refresh;

import dev.busbar.bus.receipt.Problem;
import java.util.List;
import java.util.Set;
import org.springframework.core.env.Environment;

/** An application's own test of a config, run before the config goes live. Declare it as a bean. */
@FunctionalInterface
public interface ConfigCheck {

    /**
     * Returns what is wrong with the candidate, or an empty list. Any problem rejects the whole change, and so does an
     * exception. A problem leaves the node, so it must not quote a value; one that names a key and no source is given
     * the key's file and line.
     *
     * @param candidate the environment as it would be; the application's own still holds the old values
     * @param changedKeys the keys whose values differ, which can be none when a refresh is forced
     */
    List<Problem> check(Environment candidate, Set<String> changedKeys);
}
