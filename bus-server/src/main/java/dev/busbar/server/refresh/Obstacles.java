package dev.busbar.server.refresh;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.config.ConfigCatalog;
import dev.busbar.server.config.StockReaders;
import dev.busbar.server.fleet.Fleet;
import dev.busbar.server.git.Mirror;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.stereotype.Component;

/** Finds what stands between a refresh and its audience: held commits, and repositories that could not be fetched. */
@Component
class Obstacles {

    private static final Log log = LogFactory.getLog(Obstacles.class);

    private final ConfigCatalog catalog;
    private final StockReaders readers;
    private Set<ConfigCatalog.Hold> atLastPush = Set.of();

    Obstacles(ConfigCatalog catalog, StockReaders readers) {
        this.catalog = catalog;
        this.readers = readers;
    }

    /** Why commits are held for any node or reader that a refresh addressed. */
    Set<Problem> holds(Fleet.Ordered ordered, String destination) {
        return problems(find(ordered, destination).stream());
    }

    /** The same for a push, which answers only for the sets whose files have changed since the push before it. */
    Set<Problem> newHolds(Fleet.Ordered ordered) {
        Set<ConfigCatalog.Hold> before = atLastPush;
        atLastPush = find(ordered, Envelope.EVERYONE);
        return problems(atLastPush.stream().filter(hold -> !before.contains(hold)));
    }

    /** The failures of the repositories that the addressed sets use; all of them if no set is known. */
    Map<Mirror, String> relevant(Map<Mirror, String> fetchFailures, Fleet.Ordered ordered, String destination) {
        if (fetchFailures.isEmpty() || destination.equals(Envelope.EVERYONE)) {
            return fetchFailures;
        }
        Set<Mirror> used = audience(ordered, destination)
                .flatMap(List::stream)
                .flatMap(set -> catalog.repositoriesOf(set).stream())
                .collect(Collectors.toSet());
        Map<Mirror, String> relevant = new LinkedHashMap<>(fetchFailures);
        relevant.keySet().removeIf(mirror -> !used.isEmpty() && !used.contains(mirror));
        return relevant;
    }

    private Set<ConfigCatalog.Hold> find(Fleet.Ordered ordered, String destination) {
        return audience(ordered, destination)
                .flatMap(sets -> catalog.stable(sets).stream())
                .flatMap(stable -> stable.holds().stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private Stream<List<ConfigSet>> audience(Fleet.Ordered ordered, String destination) {
        return Stream.concat(
                ordered.addressed().stream(),
                readers.setsMatching(destination).stream().map(List::of));
    }

    private static Set<Problem> problems(Stream<ConfigCatalog.Hold> holds) {
        Set<Problem> problems =
                holds.map(ConfigCatalog.Hold::problem).collect(Collectors.toCollection(LinkedHashSet::new));
        if (!problems.isEmpty()) {
            log.warn("A commit is held: " + problems);
        }
        return problems;
    }
}
