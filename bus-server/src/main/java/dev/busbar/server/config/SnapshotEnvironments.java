package dev.busbar.server.config;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.server.git.GitUnavailableException;
import dev.busbar.server.git.Repositories;
import dev.busbar.server.loading.Loaded;
import dev.busbar.server.settings.ConditionalOnSnapshots;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.config.environment.Environment;
import org.springframework.cloud.config.environment.PropertySource;
import org.springframework.cloud.config.server.environment.EnvironmentRepository;
import org.springframework.cloud.config.server.environment.FailedToConstructEnvironmentException;
import org.springframework.cloud.config.server.environment.NoSuchLabelException;
import org.springframework.cloud.config.server.environment.PassthruEnvironmentRepository;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.stereotype.Component;

/** The repositories behind the stock controllers: environments and plain files, both from the commit that serves a set. */
@Component
@ConditionalOnSnapshots
class SnapshotEnvironments implements EnvironmentRepository {

    private static final int MAX_COMPANIONS = 50;

    private final StockReaders readers;
    private final Repositories repositories;
    private final Resolver resolver;

    SnapshotEnvironments(Repositories repositories, Resolver resolver, StockReaders readers) {
        this.repositories = repositories;
        this.resolver = resolver;
        this.readers = readers;
    }

    /**
     * One resolution for each of the set's labels, the label that wins first.
     *
     * @param alongside other sets that the same node loads. For a stock client that is not known, so all the sets that
     *     stock clients of the application read are taken to belong together.
     */
    List<Resolver.Resolution> resolve(ConfigSet set, List<ConfigSet> alongside) {
        List<Resolver.Resolution> companions = Stream.concat(alongside.stream(), readers.clientsOf(set.name()).stream())
                .filter(other -> !other.equals(set)
                        && other.name().equals(set.name())
                        && Objects.equals(other.label(), set.label()))
                .distinct()
                .limit(MAX_COMPANIONS)
                .flatMap(this::resolveIfPossible)
                .toList();
        return resolveAlone(set)
                .map(own -> resolver.align(
                        own,
                        set,
                        companions.stream()
                                .filter(other -> other.selection().isSameBranch(own.selection()))
                                .toList()))
                .toList();
    }

    private Stream<Resolver.Resolution> resolveAlone(ConfigSet set) {
        return repositories.select(set).stream().map(selection -> resolver.resolve(selection, set));
    }

    private Stream<Resolver.Resolution> resolveIfPossible(ConfigSet set) {
        try {
            return resolveAlone(set);
        } catch (NoSuchLabelException | GitUnavailableException e) {
            return Stream.empty();
        }
    }

    @Override
    public Environment findOne(String application, String profile, @Nullable String label) {
        return findOne(application, profile, label, false);
    }

    @Override
    public Environment findOne(String application, String profile, @Nullable String label, boolean includeOrigin) {
        ConfigSet set = new ConfigSet(application, profile, label);
        return render(set, resolve(set, List.of()), includeOrigin);
    }

    static Environment render(ConfigSet set, List<Resolver.Resolution> resolutions, boolean includeOrigin) {
        Environment result = new Environment(
                set.name(), set.profileNames().toArray(String[]::new), set.label(), revision(resolutions), "");
        for (Resolver.Resolution resolution : resolutions) {
            Loaded loaded = resolution.served().loaded();
            if (loaded.failure() != null) {
                throw new FailedToConstructEnvironmentException("Cannot load " + set + ": " + loaded.failure());
            }
            ConfigurableEnvironment sources = new AbstractEnvironment() {};
            loaded.sources().forEach(sources.getPropertySources()::addLast);
            String prefix = resolution.selection().mirror().name() + "/";
            new PassthruEnvironmentRepository(sources)
                    .findOne(set.name(), set.profiles(), set.label(), includeOrigin)
                    .getPropertySources()
                    .forEach(source -> result.add(new PropertySource(prefix + source.getName(), source.getSource())));
        }
        return result;
    }

    /** The commits in the order of the request's labels. */
    private static String revision(List<Resolver.Resolution> resolutions) {
        return resolutions.stream()
                .map(resolution -> resolution.snapshot().revision())
                .reduce((later, earlier) -> earlier + "," + later)
                .orElse("");
    }
}
