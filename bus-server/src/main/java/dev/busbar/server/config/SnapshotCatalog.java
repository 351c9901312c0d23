package dev.busbar.server.config;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import dev.busbar.bus.message.Digests;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.git.GitUnavailableException;
import dev.busbar.server.git.Mirror;
import dev.busbar.server.git.Mirrors;
import dev.busbar.server.git.Repositories;
import dev.busbar.server.git.Selection;
import dev.busbar.server.git.Snapshot;
import dev.busbar.server.loading.Weights;
import dev.busbar.server.settings.ConditionalOnSnapshots;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.config.environment.Environment;
import org.springframework.cloud.config.server.config.ConfigServerProperties;
import org.springframework.cloud.config.server.encryption.EnvironmentEncryptor;
import org.springframework.cloud.config.server.environment.EnvironmentEncryptorEnvironmentRepository;
import org.springframework.cloud.config.server.environment.RepositoryException;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** The catalog of git snapshots. Its content is what a read gives: decrypted, and with the server's overrides. */
@Component
@ConditionalOnSnapshots
class SnapshotCatalog implements ConfigCatalog {

    private final Repositories repositories;
    private final Mirrors mirrors;
    private final Resolver resolver;
    private final SnapshotEnvironments environments;
    private final List<EnvironmentEncryptor> encryptors;
    private final Map<String, String> overrides;
    private final Cache<Key, Entry> entries = Caffeine.newBuilder()
            .maximumWeight(Weights.share(8))
            .<Key, Entry>weigher((key, entry) -> entry.weight())
            .executor(Runnable::run)
            .build();

    SnapshotCatalog(
            Repositories repositories,
            Mirrors mirrors,
            Resolver resolver,
            SnapshotEnvironments environments,
            ObjectProvider<EnvironmentEncryptor> encryptors,
            ConfigServerProperties settings) {
        this.repositories = repositories;
        this.mirrors = mirrors;
        this.resolver = resolver;
        this.environments = environments;
        this.encryptors = encryptors.orderedStream().toList();
        this.overrides = settings.getOverrides();
    }

    @Override
    public void prepare(ConfigSet set) {
        repositories.freshen(ConfigSets.checked(set));
    }

    @Override
    public List<Stable> stable(List<ConfigSet> sets) {
        return sets.stream().map(set -> stable(set, sets)).toList();
    }

    @Override
    public List<Mirror> repositoriesOf(ConfigSet set) {
        return repositories.mirrorsOf(ConfigSets.checked(set));
    }

    private Stable stable(ConfigSet set, List<ConfigSet> alongside) {
        long generation = mirrors.generation();
        Key key = new Key(set, alongside);
        Entry entry = entries.getIfPresent(key);
        if (entry == null || entry.generation() != generation) {
            try {
                entry = describe(
                        set,
                        environments.resolve(
                                ConfigSets.checked(set),
                                alongside.stream().map(ConfigSets::checked).toList()),
                        generation);
            } catch (RepositoryException noSuchLabel) {
                SetContent nothing = SetContent.notFound(set);
                return new Known(nothing.digest(), () -> nothing, repositoriesOf(set), List.of());
            } catch (GitUnavailableException e) {
                return new Unavailable(List.of());
            }
            entries.put(key, entry);
        }
        return entry.stable();
    }

    private Entry describe(ConfigSet set, List<Resolver.Resolution> resolutions, long generation) {
        List<Hold> holds = resolutions.stream()
                .map(Resolver.Resolution::newest)
                .flatMap(newest -> newest.problems().stream()
                        .map(problem ->
                                new Hold(problem, newest.loaded().looked().hashCode())))
                .toList();
        int weight = resolutions.stream()
                .mapToInt(resolution -> resolution.served().weight())
                .sum();
        if (resolutions.stream()
                .anyMatch(resolution -> resolution.served().loaded().failure() != null)) {
            return new Entry(new Unavailable(holds), generation, weight);
        }
        String digest = Digests.of(overrides
                + resolutions.stream()
                        .map(resolution -> resolution.served().digest())
                        .collect(Collectors.joining()));
        List<Mirror> branchesOf = resolutions.stream()
                .map(Resolver.Resolution::selection)
                .filter(selection -> selection.head().branch() != null)
                .map(Selection::mirror)
                .toList();
        return new Entry(
                new Known(
                        digest,
                        SingletonSupplier.of(() -> content(set, digest, resolutions))::obtain,
                        branchesOf,
                        holds),
                generation,
                weight);
    }

    private SetContent content(ConfigSet set, String digest, List<Resolver.Resolution> resolutions) {
        EnvironmentEncryptorEnvironmentRepository stock = new EnvironmentEncryptorEnvironmentRepository(
                (name, profiles, label) -> SnapshotEnvironments.render(set, resolutions, true),
                encryptors,
                ObservationRegistry.NOOP);
        stock.setOverrides(overrides);
        Environment environment = stock.findOne(set.name(), set.profiles(), set.label(), true);
        return new SetContent(
                set,
                digest,
                environment.getVersion(),
                environment.getPropertySources().stream()
                        .map(source -> new SetContent.Source(source.getName(), byName(source.getSource())))
                        .toList());
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> byName(Map<?, ?> values) {
        return (Map<String, Object>) values;
    }

    /** Each file is loaded as if an application were named after it, or after its folders. */
    @Override
    public List<Problem> inspect(Selection branch, List<String> changedFiles) {
        return changedFiles.stream()
                .filter(file -> mayBeConfig(branch.head().snapshot(), file))
                .map(file ->
                        new ConfigSet(StringUtils.stripFilenameExtension(file).replace('/', ','), "default", null))
                .flatMap(set -> resolver.problems(branch, set).stream())
                .distinct()
                .toList();
    }

    /** Most XML files are served as they are, and are no list of properties. */
    private static boolean mayBeConfig(Snapshot snapshot, String file) {
        return snapshot.file(file) != null && !file.endsWith(".xml") && !file.contains("*") && !file.contains("{");
    }

    private record Key(ConfigSet set, List<ConfigSet> alongside) {}

    private record Entry(Stable stable, long generation, int weight) {}
}
