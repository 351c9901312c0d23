package dev.busbar.server.git;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.message.Digests;
import dev.busbar.bus.transport.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.eclipse.jgit.util.FS;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.config.server.environment.JGitEnvironmentRepository;
import org.springframework.cloud.config.server.support.GitCredentialsProviderFactory;
import org.springframework.cloud.config.server.support.ScmUriUtils;

/** The mirrors that are open. Those of URIs with placeholders open on demand, within limits. */
public final class Mirrors implements AutoCloseable {

    private static final int MAX_MIRRORS = 2_000;
    /** At most this many repositories may turn out not to exist within {@link #MISS_MEMORY}. */
    private static final int MAX_MISSES = 20;

    private static final Duration MISS_MEMORY = Duration.ofSeconds(10);
    private static final Duration DEFAULT_MAX_AGE = Duration.ofSeconds(2);

    private final Path folder;
    private final GitCredentialsProviderFactory credentials;
    private final Map<String, Mirror> open = new ConcurrentHashMap<>();
    private final Cache<String, Boolean> missing =
            Caffeine.newBuilder().expireAfterWrite(MISS_MEMORY).build();
    private final List<Consumer<Mirror>> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong generation = new AtomicLong();
    private final ThreadPoolExecutor fetchers = new ThreadPoolExecutor(
            16,
            16,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            Threads.named("busbar-git"),
            new ThreadPoolExecutor.DiscardPolicy());

    Mirrors(Path folder, GitCredentialsProviderFactory credentials) throws IOException {
        this.folder = folder;
        this.credentials = credentials;
        fetchers.allowCoreThreadTimeOut(true);
        // JGit measures the file system's clock once. That takes seconds, and needs a folder that stays where it is.
        FS.FileStoreAttributes.setBackground(true);
        FS.FileStoreAttributes.get(Files.createDirectories(folder));
    }

    public Collection<Mirror> all() {
        return List.copyOf(open.values());
    }

    /** Changes whenever any ref of any repository does. */
    public long generation() {
        return generation.get();
    }

    /** Adds a listener for fetches that changed a ref. */
    public void onMove(Consumer<Mirror> listener) {
        listeners.add(listener);
    }

    Mirror of(String uri, JGitEnvironmentRepository settings) {
        return open.computeIfAbsent(uri, key -> {
            Duration maxAge =
                    settings.getRefreshRate() == 0 ? DEFAULT_MAX_AGE : Duration.ofSeconds(settings.getRefreshRate());
            return new Mirror(
                    ScmUriUtils.maskUserInfo(uri),
                    new GitRemote(uri, settings, credentials),
                    folderOf(uri),
                    maxAge,
                    fetchers,
                    generation,
                    this::moved);
        });
    }

    /** The mirror of a URI that a request filled in, if there has been one. It never reaches the network. */
    @Nullable
    Mirror known(String uri, JGitEnvironmentRepository settings) {
        Mirror mirror = open.get(uri);
        return mirror == null && Files.exists(folderOf(uri)) ? of(uri, settings) : mirror;
    }

    /**
     * Fetches a URI that a request filled in for the first time, and keeps the mirror if the repository exists.
     *
     * @return whether it was new and exists
     */
    boolean discover(String uri, JGitEnvironmentRepository settings) {
        Mirror mirror = known(uri, settings);
        if (mirror != null && !mirror.refs().isEmpty()) {
            return false;
        }
        if (mirror == null && missing.getIfPresent(uri) != null) {
            return false;
        }
        mirror = mirror != null ? mirror : admit(uri, settings);
        mirror.freshen();
        if (mirror.refs().isEmpty() && mirror.status().attempted() && Files.notExists(folderOf(uri))) {
            missing.put(uri, true);
            open.remove(uri);
            return false;
        }
        return true;
    }

    private synchronized Mirror admit(String uri, JGitEnvironmentRepository settings) {
        missing.cleanUp();
        long unproven = open.values().stream()
                .filter(other -> !other.status().attempted() && other.refs().isEmpty())
                .count();
        if (open.size() >= MAX_MIRRORS || missing.estimatedSize() + unproven >= MAX_MISSES) {
            throw new GitUnavailableException("Too many unknown repositories were asked for. Try again shortly.", null);
        }
        return of(uri, settings);
    }

    /** A changed password keeps its mirror. */
    private Path folderOf(String uri) {
        return folder.resolve(Digests.of(ScmUriUtils.maskUserInfo(uri)));
    }

    private void moved(Mirror mirror) {

        listeners.forEach(listener -> listener.accept(mirror));
    }

    @Override
    public void close() {
        fetchers.shutdownNow();
        open.values().forEach(Mirror::close);
    }
}
