package dev.busbar.client.refresh;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** What a refresh has to act on: the keys that differ, and the beans that are renewed whether or not any do. */
final class Change {

    static final Predicate<String> ALL = name -> true;
    static final Predicate<String> NONE = name -> false;

    private final Set<String> keys;
    private final Set<String> reached = new HashSet<>();
    private final Predicate<String> rebinds;
    private final Predicate<String> rebuilds;

    Change(Set<String> keys, Predicate<String> rebinds, Predicate<String> rebuilds) {
        this.keys = Collections.unmodifiableSet(new TreeSet<>(keys));
        this.rebinds = rebinds;
        this.rebuilds = rebuilds;
        for (String key : keys) {
            reached.addAll(Keys.lineage(key));
        }
    }

    /** The changed keys, sorted, as their sources spell them. */
    Set<String> keys() {
        return keys;
    }

    /** Whether a changed key is the uniform name, or lies under it. */
    boolean reaches(String name) {
        return reached.contains(name);
    }

    boolean reachesAny(Set<String> names) {
        return !Collections.disjoint(reached, names);
    }

    List<String> keysUnder(Set<String> names) {
        return keys.stream().filter(key -> Keys.covered(key, names)).toList();
    }

    boolean forcesRebind(String beanName) {
        return rebinds.test(beanName);
    }

    boolean forcesRebuild(String beanName) {
        return rebuilds.test(beanName);
    }
}
