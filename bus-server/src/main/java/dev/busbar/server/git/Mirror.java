package dev.busbar.server.git;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.eclipse.jgit.lib.AbbreviatedObjectId;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.ReflogEntry;
import org.eclipse.jgit.lib.ReflogReader;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** A local copy of one repository. Reads see the refs of the last fetch, and never wait for a lock. */
@SuppressWarnings("FutureReturnValueIgnored") // A fetch never fails its future: it reports through the status.
public final class Mirror {

    private static final Log log = LogFactory.getLog(Mirror.class);
    private static final Duration READ_WAIT = Duration.ofSeconds(1);
    private static final Duration FIRST_FETCH_WAIT = Duration.ofSeconds(30);

    private final String name;
    private final Remote remote;
    private final ObjectStore store;
    private final Executor executor;
    private final long maxAgeNanos;
    private final AtomicLong generation;
    private final Consumer<Mirror> onMove;
    private final Cache<ObjectId, Snapshot> snapshots =
            Caffeine.newBuilder().maximumSize(64).executor(Runnable::run).build();

    private volatile Map<String, ObjectId> refs;
    private volatile Status status = new Status(System.nanoTime(), System.nanoTime(), false, null);
    private volatile @Nullable CompletableFuture<Status> running;
    private volatile long startedAt;
    private volatile boolean fetchedOnce;
    private @Nullable CompletableFuture<Status> queued;

    /**
     * @param maxAge how old the last fetch may be before a read starts another; negative means never
     * @param generation counts the fetches that changed a ref
     * @param onMove called after a fetch that changed a ref, before anyone who waits for that fetch goes on
     */
    Mirror(
            String name,
            Remote remote,
            Path folder,
            Duration maxAge,
            Executor executor,
            AtomicLong generation,
            Consumer<Mirror> onMove) {
        this.generation = generation;
        this.name = name;
        this.remote = remote;
        this.executor = executor;
        this.maxAgeNanos = maxAge.isNegative() ? Long.MAX_VALUE : maxAge.toNanos();
        this.onMove = onMove;
        this.store = new ObjectStore(folder, this::joinFetch);
        this.refs = store.open();
    }

    /** The repository's URI, without credentials. */
    public String name() {
        return name;
    }

    /** The commit of every branch and tag. Each fetch that changes one gives a new map. */
    public Map<String, ObjectId> refs() {
        return refs;
    }

    /** Whether this process has fetched the mirror. If not, it may be a restored backup, and older than what nodes run. */
    public boolean hasBeenFetched() {
        return fetchedOnce;
    }

    public Status status() {
        return status;
    }

    /** Completes after a fetch that began after this call. Calls made during one fetch share the next. */
    public synchronized CompletableFuture<Status> fetch() {
        if (running == null) {
            return joinFetch();
        }
        if (queued == null) {
            queued = new CompletableFuture<>();
        }
        return queued;
    }

    private synchronized CompletableFuture<Status> joinFetch() {
        CompletableFuture<Status> current = running;
        return current != null ? current : start(new CompletableFuture<>());
    }

    private CompletableFuture<Status> start(CompletableFuture<Status> fetch) {
        startedAt = System.nanoTime();
        running = fetch;
        executor.execute(() -> {
            try {
                fetchNow();
            } finally {
                finish();
                fetch.complete(status);
            }
        });
        return fetch;
    }

    private synchronized void finish() {
        CompletableFuture<Status> next = queued;
        queued = null;
        running = null;
        if (next != null) {
            start(next);
        }
    }

    private void fetchNow() {
        Status before = status;
        Map<String, ObjectId> fetched;
        try {
            fetched = store.fetch(remote);
        } catch (Exception e) {
            String cause =
                    String.valueOf(NestedExceptionUtils.getMostSpecificCause(e)).replaceAll("://[^/@\\s]*@", "://***@");
            status =
                    new Status(System.nanoTime(), before.succeededAt(), true, "Could not fetch " + name + ": " + cause);
            if (before.failure() == null) {
                log.warn(status.failure());
            }
            return;
        }
        boolean moved = !fetched.equals(refs);
        if (moved) {
            refs = fetched;
            generation.incrementAndGet();
        }
        fetchedOnce = true;
        // Last of all, so that a read which finds the fetch recent also finds its refs and drops older replies.
        status = new Status(System.nanoTime(), System.nanoTime(), true, null);
        if (moved) {
            onMove.accept(this);
        }
    }

    /**
     * Lets a read see a recent push: if the last fetch is too old it starts one, and waits briefly unless the remote is
     * failing. Under steady reads the fetch starts early, so nobody waits.
     */
    public void freshen() {
        Status last = status;
        long age = last.attempted() ? System.nanoTime() - last.attemptedAt() : Long.MAX_VALUE;
        if (age < maxAgeNanos / 4 * 3) {
            return;
        }
        CompletableFuture<Status> current = running;
        CompletableFuture<Status> fetch = current != null ? current : joinFetch();
        if (age >= maxAgeNanos && last.failure() == null) {
            await(fetch, refs.isEmpty() ? FIRST_FETCH_WAIT : READ_WAIT.minusNanos(System.nanoTime() - startedAt));
        }
    }

    private static void await(CompletableFuture<Status> fetch, Duration limit) {
        try {
            fetch.get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            log.trace("A read goes on without the fetch", e);
        }
    }

    /** What a branch, tag or commit id names, or null. */
    public @Nullable Head resolve(String label) {
        Map<String, ObjectId> current = refs;
        for (String ref : List.of(
                Constants.R_HEADS + label,
                Constants.R_TAGS + label,
                label,
                label.replaceFirst("^origin/", Constants.R_HEADS))) {
            ObjectId commit = current.get(ref);
            if (commit != null) {
                return new Head(ref.startsWith(Constants.R_HEADS) ? ref : null, snapshot(commit));
            }
        }
        if (current.isEmpty() || label.length() < 4 || !AbbreviatedObjectId.isId(label)) {
            return null;
        }
        return store.read(git -> {
                    try (ObjectReader reader = git.newObjectReader()) {
                        List<ObjectId> found = List.copyOf(reader.resolve(AbbreviatedObjectId.fromString(label)));
                        return found.size() == 1
                                        && reader.has(found.get(0))
                                        && reader.open(found.get(0)).getType() == Constants.OBJ_COMMIT
                                ? Optional.of(new Head(null, snapshot(found.get(0))))
                                : Optional.<Head>empty();
                    }
                })
                .orElse(null);
    }

    public Snapshot snapshot(ObjectId commit) {
        return snapshots.get(commit, id -> new Snapshot(store, id));
    }

    /** The commits at which fetches have found a branch, newest first. */
    public List<ObjectId> history(String branch) {
        return store.read(git -> {
            ReflogReader reflog = git.getRefDatabase().getReflogReader(branch);
            return reflog == null
                    ? List.of()
                    : reflog.getReverseEntries().stream()
                            .map(ReflogEntry::getNewId)
                            .toList();
        });
    }

    void close() {
        store.close();
    }

    /**
     * Where a label points.
     *
     * @param branch the full name of the branch; none for a tag or commit, which is pinned
     */
    public record Head(@Nullable String branch, Snapshot snapshot) {}

    /** How the last fetch went. Times are from {@link System#nanoTime}, and begin at start-up. */
    public record Status(
            long attemptedAt,
            long succeededAt,
            boolean attempted,
            @Nullable String failure) {

        /** Whether the last fetch worked. */
        public boolean isCurrent() {
            return attempted && failure == null;
        }

        public Duration staleness() {
            return Duration.ofNanos(System.nanoTime() - succeededAt);
        }
    }
}
