package dev.busbar.server.config;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Selection;
import dev.busbar.server.git.Snapshot;
import dev.busbar.server.loading.Loaded;
import dev.busbar.server.loading.SnapshotLoader;
import dev.busbar.server.loading.Weights;
import dev.busbar.server.settings.ConditionalOnSnapshots;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.cloud.config.environment.Environment;
import org.springframework.cloud.config.server.encryption.EnvironmentEncryptor;
import org.springframework.core.env.PropertySource;
import org.springframework.stereotype.Component;

/** Finds the commit that serves a set under one label: the newest, or the last good one while the newest is broken. */
@Component
@ConditionalOnSnapshots
class Resolver {

    private final SnapshotLoader loader;
    private final List<EnvironmentEncryptor> encryptors;
    private final Cache<Key, Resolution> resolutions = Caffeine.newBuilder()
            .maximumWeight(Weights.share(8))
            .<Key, Resolution>weigher((key, resolution) -> resolution.served().weight())
            .executor(Runnable::run)
            .build();

    Resolver(SnapshotLoader loader, ObjectProvider<EnvironmentEncryptor> encryptors) {
        this.loader = loader;
        this.encryptors = encryptors.orderedStream().toList();
    }

    Resolution resolve(Selection selection, ConfigSet set) {
        Key key = new Key(
                selection.mirror(),
                selection.head().branch(),
                selection.searchPaths(),
                new ConfigSet(set.name(), set.profiles(), selection.label()));
        Resolution known = resolutions.getIfPresent(key);
        if (known != null && known.isAt(selection.head().snapshot().revision())) {
            return known;
        }
        return resolutions.asMap().compute(key, (same, previous) -> advance(previous, selection, set));
    }

    private Resolution advance(@Nullable Resolution previous, Selection selection, ConfigSet set) {
        Snapshot head = selection.head().snapshot();
        Checked newest = check(previous == null ? null : previous.newest(), head, selection, set);
        String branch = selection.head().branch();
        if (newest.isGood() || branch == null) {
            return new Resolution(selection, newest, head, newest);
        }
        Checked probe = newest;
        for (ObjectId commit : selection.mirror().history(branch).stream()
                .dropWhile(id -> !id.name().equals(head.revision()))
                .toList()) {
            if (previous != null && previous.isAt(commit.name())) {
                if (previous.served().isGood()) {
                    return new Resolution(selection, newest, previous.snapshot(), previous.served());
                }
                break;
            }
            Snapshot earlier = selection.mirror().snapshot(commit);
            probe = check(probe, earlier, selection, set);
            if (probe.isGood()) {
                return predatesApplication(probe, newest, set)
                        ? new Resolution(selection, newest, head, newest)
                        : new Resolution(selection, newest, earlier, probe);
            }
        }
        return new Resolution(selection, newest, head, newest);
    }

    /**
     * Holds a set at the same commit as its companions, if any of them is held. A client reads {@code name/default}
     * before its own profiles and keeps the files of that first answer, so two commits would be mixed.
     */
    Resolution align(Resolution own, ConfigSet set, List<Resolution> companions) {
        List<Resolution> held = Stream.concat(Stream.of(own), companions.stream())
                .filter(Resolution::isHeld)
                .toList();
        String branch = own.selection().head().branch();
        if (held.isEmpty() || branch == null) {
            return own;
        }
        List<String> history = own.selection().mirror().history(branch).stream()
                .map(ObjectId::name)
                .toList();
        Resolution oldest = Collections.max(
                held,
                Comparator.comparingInt(one -> history.indexOf(one.snapshot().revision())));
        Checked there = check(own.served(), oldest.snapshot(), own.selection(), set);
        return there.isGood()
                ? new Resolution(
                        own.selection(), own.isHeld() ? own.newest() : oldest.newest(), oldest.snapshot(), there)
                : own;
    }

    /** An application whose very first file is broken has no last good config, and must not start on shared files alone. */
    private static boolean predatesApplication(Checked earlier, Checked newest, ConfigSet set) {
        Predicate<@Nullable String> own =
                path -> path != null && set.names().stream().anyMatch(path::contains);
        return newest.problems().stream().map(Problem::source).anyMatch(own)
                && earlier.loaded().sources().stream()
                        .map(PropertySource::getName)
                        .noneMatch(own);
    }

    /** What is wrong with the set at the head of the selection. */
    List<Problem> problems(Selection selection, ConfigSet set) {
        return check(null, selection.head().snapshot(), selection, set).problems();
    }

    private Checked check(@Nullable Checked similar, Snapshot snapshot, Selection selection, ConfigSet set) {
        List<String> folders = selection.folders(snapshot, set);
        if (similar != null && similar.loaded().holdsFor(snapshot, folders)) {
            return similar;
        }
        Loaded loaded = loader.load(snapshot, folders, set);
        List<Problem> problems = loaded.failure() != null
                ? List.of(loaded.failure())
                : loaded.sources().stream()
                        .flatMap(source -> undecryptable(source, set))
                        .toList();
        return new Checked(
                loaded,
                problems,
                EffectiveDigest.of(loaded.sources(), set.profileNames()),
                Weights.of(loaded.sources()) + 200 * loaded.looked().size());
    }

    /** The stock encryptor renames a key that it cannot decrypt, which is how the failure shows. */
    private Stream<Problem> undecryptable(PropertySource<?> source, ConfigSet set) {
        Map<String, String> ciphers = new LinkedHashMap<>();
        ((Map<?, ?>) source.getSource()).forEach((key, value) -> {
            if (value.toString().startsWith("{cipher}")) {
                ciphers.put(key.toString(), value.toString());
            }
        });
        Environment environment = new Environment(set.name(), set.profileNames().toArray(String[]::new));
        environment.add(new org.springframework.cloud.config.environment.PropertySource(source.getName(), ciphers));
        for (EnvironmentEncryptor encryptor : encryptors) {
            environment = encryptor.decrypt(environment);
        }
        Map<?, ?> decrypted = environment.getPropertySources().get(0).getSource();
        return ciphers.keySet().stream()
                .filter(key -> !decrypted.containsKey(key))
                .map(key -> new Problem(key, "cannot be decrypted", Loaded.place(OriginLookup.getOrigin(source, key))));
    }

    private record Key(Mirror mirror, @Nullable String branch, List<String> searchPaths, ConfigSet set) {}

    /** A set in one commit, with what is wrong with it. */
    record Checked(Loaded loaded, List<Problem> problems, String digest, int weight) {

        boolean isGood() {
            return problems.isEmpty();
        }
    }

    /**
     * The answer for one label.
     *
     * @param newest the set at the label's head
     * @param served the set in {@code snapshot}; it is broken only if no commit is good
     */
    record Resolution(Selection selection, Checked newest, Snapshot snapshot, Checked served) {

        boolean isHeld() {
            return !newest.isGood() && served.isGood();
        }

        boolean isAt(String head) {
            return selection.head().snapshot().revision().equals(head);
        }
    }
}
