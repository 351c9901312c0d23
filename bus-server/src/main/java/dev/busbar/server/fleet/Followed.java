package dev.busbar.server.fleet;

import dev.busbar.server.git.Mirror;
import dev.busbar.server.ledger.StateStore;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** The repositories that have had a webhook. Nodes follow pushes to these; for any other they wait for a refresh. */
@Component
public class Followed {

    private static final String KIND = "followed";

    private final StateStore store;
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    Followed(StateStore store) {
        this.store = store;
        names.addAll(store.load(KIND, String.class));
    }

    public void add(Mirror mirror) {
        if (names.add(mirror.name())) {
            store.save(KIND, mirror.name(), mirror.name());
        }
    }

    public boolean contains(Mirror mirror) {
        return names.contains(mirror.name());
    }
}
