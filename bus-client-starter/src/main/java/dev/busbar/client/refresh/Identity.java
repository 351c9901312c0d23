package dev.busbar.client.refresh;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares objects by reference, for types whose {@code equals} says something else. */
final class Identity {

    private Identity() {}

    static boolean same(@Nullable Object one, @Nullable Object other) {
        return one == other;
    }

    static Set<Object> newSet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }
}
