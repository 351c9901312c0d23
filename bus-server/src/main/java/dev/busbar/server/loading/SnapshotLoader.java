package dev.busbar.server.loading;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.server.git.GitUnavailableException;
import dev.busbar.server.git.Snapshot;
import java.io.IOException;
import java.net.URL;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.ObjectId;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.config.ConfigDataEnvironmentUpdateListener;
import org.springframework.boot.context.config.InactiveConfigDataAccessException;
import org.springframework.boot.context.config.InvalidConfigDataPropertyException;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.Resource;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.stereotype.Component;

/** Loads a config set from a snapshot, with the rules that the stock server applies to a checkout. */
@Component
public class SnapshotLoader {

    /** Where the snapshot seems to be. Boot resolves relative imports against it, and the disk is never asked. */
    private static final String ROOT = "file:/snapshot/";

    private static final String SETUP = "setup";
    private static final Pattern RELATIVE_WILDCARD = Pattern.compile("(^|[,;])\\s*(optional:)?(?![/\\s])[^:,;]*\\*/");

    /** Hides every resolver but that of plain files: {@code configtree:}, for one, would read the server's disk. */
    private static final ClassLoader FILES_ONLY = new ClassLoader(SnapshotLoader.class.getClassLoader()) {
        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            return super.getResources(
                    name.equals(SpringFactoriesLoader.FACTORIES_RESOURCE_LOCATION)
                            ? "snapshot-loading.factories"
                            : name);
        }
    };

    private final CloudPlatform platform;

    public SnapshotLoader(Environment environment) {
        this.platform = requireNonNullElse(CloudPlatform.getActive(environment), CloudPlatform.NONE);
    }

    /** Loads the set from these folders, of which the last has the highest precedence. */
    public Loaded load(Snapshot snapshot, List<String> folders, ConfigSet set) {
        Map<String, Optional<ObjectId>> looked = new HashMap<>();
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment
                .getPropertySources()
                .addFirst(new MapPropertySource(
                        SETUP,
                        Map.of(
                                "spring.profiles.active", set.profiles(),
                                "spring.config.name",
                                        set.name().equals("application") ? set.name() : "application," + set.name(),
                                "spring.config.location",
                                        folders.stream()
                                                .map(folder -> ROOT + folder)
                                                .collect(Collectors.joining(";")),
                                "spring.config.on-not-found", "ignore",
                                "spring.main.cloud-platform", platform.name())));
        try {
            ConfigDataEnvironmentPostProcessor.applyTo(
                    environment, resources(snapshot, looked), null, set.profileNames(), profileRules(set));
        } catch (GitUnavailableException e) {
            throw e;
        } catch (RuntimeException e) {
            return new Loaded(List.of(), describe(e), folders, looked);
        }
        environment.getPropertySources().remove(SETUP);
        List<PropertySource<?>> sources =
                environment.getPropertySources().stream().toList();
        Problem wildcard = sources.stream()
                .flatMap(SnapshotLoader::wildcardImports)
                .findFirst()
                .orElse(null);
        return new Loaded(wildcard == null ? sources : List.of(), wildcard, folders, looked);
    }

    /** Boot expands a wildcard on the disk alone, so in a snapshot it would silently match nothing. */
    private static Stream<Problem> wildcardImports(PropertySource<?> source) {
        return Arrays.stream(((EnumerablePropertySource<?>) source).getPropertyNames())
                .filter(key -> key.startsWith("spring.config.import")
                        && RELATIVE_WILDCARD
                                .matcher(String.valueOf(source.getProperty(key)))
                                .find())
                .map(key -> new Problem(
                        key,
                        "a wildcard import is not supported; use search-paths",
                        Loaded.place(OriginLookup.getOrigin(source, key))));
    }

    private static ResourceLoader resources(Snapshot snapshot, Map<String, Optional<ObjectId>> looked) {
        return new DefaultResourceLoader(FILES_ONLY) {
            @Override
            public Resource getResource(String location) {
                if (!location.startsWith(ROOT)) {
                    return new SnapshotResource(snapshot, location, null);
                }
                String path = location.substring(ROOT.length());

                return new SnapshotResource(
                        snapshot,
                        path,
                        looked.computeIfAbsent(path, key -> Optional.ofNullable(snapshot.file(key)))
                                .orElse(null));
            }
        };
    }

    /** A client asks for the default profile before it knows its own, so that answer must not activate others. */
    private static ConfigDataEnvironmentUpdateListener profileRules(ConfigSet set) {
        boolean defaultProfile = set.profileNames().get(0).equalsIgnoreCase("default");
        return new ConfigDataEnvironmentUpdateListener() {
            @Override
            public ConfigData.Options onConfigDataOptions(
                    ConfigData data, PropertySource<?> source, ConfigData.Options options) {
                return defaultProfile ? options.with(ConfigData.Option.IGNORE_PROFILES) : options;
            }
        };
    }

    private static Problem describe(RuntimeException failure) {
        if (NestedExceptionUtils.getMostSpecificCause(failure) instanceof BrokenFileException broken) {
            return broken.problem();
        }
        if (failure instanceof InvalidConfigDataPropertyException invalid) {
            return new Problem(
                    invalid.getProperty().getName().toString(),
                    "not allowed here",
                    Loaded.place(invalid.getProperty().getOrigin()));
        }
        if (failure instanceof InactiveConfigDataAccessException inactive) {
            return new Problem(
                    inactive.getPropertyName(),
                    "not allowed in a document that is activated by a profile",
                    Loaded.place(inactive.getOrigin()));
        }
        return Problem.thrown("Loading the config", failure);
    }
}
