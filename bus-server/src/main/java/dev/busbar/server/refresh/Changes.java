package dev.busbar.server.refresh;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.config.ConfigCatalog;
import dev.busbar.server.git.GitUnavailableException;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Mirrors;
import dev.busbar.server.git.Repositories;
import dev.busbar.server.git.Selection;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Remembers where each repository's branches stood at the last push, and says what has happened since. */
@Component
class Changes {

    private final @Nullable Repositories repositories;
    private final ConfigCatalog catalog;
    private final StockAudience audience = new StockAudience();
    private final Map<Mirror, Map<String, ObjectId>> handled = new ConcurrentHashMap<>();

    Changes(ObjectProvider<Repositories> repositories, Mirrors mirrors, ConfigCatalog catalog) {
        this.repositories = repositories.getIfAvailable();
        this.catalog = catalog;
        mirrors.all().forEach(this::remember);
        mirrors.onMove(this::remember);
    }

    /** A repository's first refs are where its history starts, and no change. */
    private void remember(Mirror mirror) {
        if (!mirror.refs().isEmpty()) {
            handled.putIfAbsent(mirror, mirror.refs());
        }
    }

    boolean hasMoved(Mirror mirror) {
        return !mirror.refs().equals(handled.getOrDefault(mirror, mirror.refs()));
    }

    /** What has changed in these repositories since the last call. */
    Summary take(Collection<Mirror> mirrors) {
        Summary summary = new Summary(new TreeSet<>(), new LinkedHashSet<>());
        for (Mirror mirror : mirrors) {
            Map<String, ObjectId> now = mirror.refs();
            Map<String, ObjectId> before = now.isEmpty() ? now : requireNonNullElse(handled.put(mirror, now), now);
            now.forEach((ref, commit) -> {
                // A new branch is compared with the default one, which clients that list both labels have been reading.
                ObjectId base = before.getOrDefault(
                        ref, before.getOrDefault("refs/heads/main", before.get("refs/heads/master")));
                if (ref.startsWith("refs/heads/") && !commit.equals(base) && repositories != null) {
                    repositories.selectBranch(mirror, ref).forEach(branch -> add(branch, base, summary));
                }
            });
        }
        if (summary.stockDestinations().contains(Envelope.EVERYONE)) {
            summary.stockDestinations().retainAll(Set.of(Envelope.EVERYONE));
        }
        return summary;
    }

    private void add(Selection branch, @Nullable ObjectId base, Summary summary) {
        try {
            List<String> files = base == null
                    ? null
                    : branch.head().snapshot().changedSince(branch.mirror().snapshot(base));
            summary.stockDestinations()
                    .addAll(files == null ? Set.of(Envelope.EVERYONE) : audience.destinations(branch, files));
            if (files != null) {
                summary.problems()
                        .addAll(catalog.inspect(
                                branch,
                                files.stream()
                                        .filter(StockAudience::isConfigFile)
                                        .toList()));
            }
        } catch (GitUnavailableException baseIsGone) {
            summary.stockDestinations().add(Envelope.EVERYONE);
        }
    }

    /**
     * What a push did.
     *
     * @param stockDestinations where stock clients may be affected
     * @param problems what is wrong with the changed files
     */
    record Summary(Set<String> stockDestinations, Set<Problem> problems) {}
}
