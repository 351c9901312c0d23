package dev.busbar.server.git;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.api.errors.JGitInternalException;
import org.eclipse.jgit.errors.CorruptObjectException;
import org.eclipse.jgit.errors.MissingObjectException;
import org.eclipse.jgit.errors.PackInvalidException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.FileSystemUtils;

/** One bare repository on disk. It notices when it is damaged, and the next fetch then replaces it. */
final class ObjectStore {

    private static final Log log = LogFactory.getLog(ObjectStore.class);

    /** Parsed folders, shared by all repositories and commits: an id names the same tree everywhere. */
    private static final Cache<ObjectId, Map<String, Entry>> TREES = Caffeine.newBuilder()
            .maximumWeight(100_000)
            .<ObjectId, Map<String, Entry>>weigher((id, tree) -> tree.size() + 1)
            .executor(Runnable::run)
            .build();

    private final Path folder;
    private final Runnable onDamage;
    private volatile @Nullable Repository repository;
    private volatile boolean damaged;

    ObjectStore(Path folder, Runnable onDamage) {
        this.folder = folder;
        this.onDamage = onDamage;
    }

    /** Opens what an earlier run left, and returns its refs. */
    Map<String, ObjectId> open() {
        if (Files.notExists(folder)) {
            return Map.of();
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path lock :
                    files.filter(file -> file.toString().endsWith(".lock")).toList()) {
                Files.delete(lock);
            }
            repository = new FileRepositoryBuilder()
                    .setGitDir(folder.toFile())
                    .setMustExist(true)
                    .build();
            return refs(requireNonNull(repository));
        } catch (IOException | RuntimeException e) {
            log.warn("The mirror in " + folder + " is damaged, and will be fetched afresh: " + e);
            damaged = true;
            return Map.of();
        }
    }

    /** Fetches, and returns the commit of each branch and tag. */
    Map<String, ObjectId> fetch(Remote remote) throws IOException, GitAPIException {
        Repository current = repository;
        if (current != null && !damaged) {
            try {
                remote.fetchInto(current);
                return refs(current);
            } catch (IOException | GitAPIException | JGitInternalException e) {
                if (!isDamage(NestedExceptionUtils.getMostSpecificCause(e))) {
                    throw e;
                }
            }
        }
        return refs(cloneAfresh(remote));
    }

    private static boolean isDamage(Throwable cause) {
        return cause instanceof MissingObjectException
                || cause instanceof CorruptObjectException
                || cause instanceof PackInvalidException;
    }

    /** The old mirror goes only once the new one is whole. */
    private Repository cloneAfresh(Remote remote) throws IOException, GitAPIException {
        Path fresh = folder.resolveSibling(folder.getFileName() + ".new");
        FileSystemUtils.deleteRecursively(fresh);
        try (Repository clone = FileRepositoryBuilder.create(fresh.toFile())) {
            clone.create(true);
            // The reflog lists the commits that were served, and keeps them after a force-push.
            clone.getConfig().setBoolean("core", null, "logAllRefUpdates", true);
            clone.getConfig().save();
            // Not saved: only now must nothing run in the background, because the folder is about to move.
            clone.getConfig().setBoolean("gc", null, "autoDetach", false);
            remote.fetchInto(clone);
            close();
            FileSystemUtils.deleteRecursively(folder);
            Files.move(fresh, folder);
        } finally {
            FileSystemUtils.deleteRecursively(fresh);
        }
        Repository opened = FileRepositoryBuilder.create(folder.toFile());
        repository = opened;
        damaged = false;
        return opened;
    }

    private static Map<String, ObjectId> refs(Repository repository) throws IOException {
        Map<String, ObjectId> commits = new HashMap<>();
        try (RevWalk walk = new RevWalk(repository)) {
            for (Ref ref : repository.getRefDatabase().getRefsByPrefix(Constants.R_HEADS, Constants.R_TAGS)) {
                if (walk.peel(walk.parseAny(ref.getObjectId())) instanceof RevCommit commit) {
                    commits.put(ref.getName(), commit.copy());
                }
            }
        }
        return Map.copyOf(commits);
    }

    Map<String, Entry> tree(ObjectId id) {
        return TREES.get(
                id,
                key -> read(git -> {
                    Map<String, Entry> entries = new HashMap<>();
                    CanonicalTreeParser parser = new CanonicalTreeParser();
                    for (parser.reset(git.open(key, Constants.OBJ_TREE).getCachedBytes(Integer.MAX_VALUE));
                            !parser.eof();
                            parser.next(1)) {
                        entries.put(
                                parser.getEntryPathString(),
                                new Entry(parser.getEntryObjectId(), parser.getEntryFileMode()));
                    }
                    return entries;
                }));
    }

    <T> T read(Reading<T> reading) {
        try {
            return reading.from(requireNonNull(repository));
        } catch (IOException e) {
            damaged = true;
            onDamage.run();
            throw new GitUnavailableException(
                    "The mirror is damaged and is being fetched afresh. Try again shortly.", e);
        }
    }

    void close() {
        Repository current = repository;
        if (current != null) {
            current.close();
        }
    }

    interface Reading<T> {
        T from(Repository repository) throws IOException;
    }

    record Entry(ObjectId id, FileMode mode) {

        boolean is(FileMode kind) {
            return kind.equals(mode.getBits());
        }
    }
}
