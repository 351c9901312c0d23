package dev.busbar.client.imports;

import dev.busbar.bus.receipt.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.boot.context.config.ConfigDataNotFoundException;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.cloud.config.client.ConfigServerConfigDataLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/** The full way to a candidate: load every file and import again, and put the result where the old one stands. */
final class Reload {

    /** The source in which Spring Cloud puts what it decrypted on the node. */
    static final String DECRYPTED = "decrypted";

    /** The sources that exist before the imports, and that Spring Boot then moves behind them. */
    private static final Set<String> KEPT_LAST = Set.of("applicationInfo", "defaultProperties");

    private static final Pattern ON_DISK =
            Pattern.compile("Config tree '.*|Config resource '(file|class path resource) \\[.*", Pattern.DOTALL);

    private final ServerImports imports;
    private final BootstrapImports bootstrap;
    private final ConfigurableEnvironment environment;
    private final List<String> retained;

    /** @param retained further sources that loading should see, by name */
    Reload(
            ServerImports imports,
            BootstrapImports bootstrap,
            ConfigurableEnvironment environment,
            List<String> retained) {
        this.imports = imports;
        this.bootstrap = bootstrap;
        this.environment = environment;
        this.retained = retained;
    }

    /** The candidate, which means nothing if {@code next} has failures afterwards. */
    List<PropertySource<?>> candidate(List<PropertySource<?>> live, Load current, Load next) {
        List<String> base = imports.first().base;
        ConfigurableEnvironment scratch = environmentOf(live.stream()
                .filter(source -> base.contains(source.getName()) || retained.contains(source.getName()))
                .toList());
        try {
            imports.loadAgain(scratch, next);
            List<PropertySource<?>> loaded = sourcesOf(scratch);
            List<PropertySource<?>> candidate =
                    bootstrap.reload(merge(live, loaded, current, next), this::environmentOf, next);
            checkNothingVanished(live, candidate, current, next);
            return candidate;
        } catch (RuntimeException e) {
            if (next.failures.isEmpty()) {
                next.fail(
                        e instanceof ConfigDataNotFoundException
                                ? Problem.of("a required import was not found")
                                : Problem.thrown("Reading an import", e),
                        true);
            }
            return live;
        }
    }

    /** An environment's sources, without the view over them that Spring Boot attaches. */
    static List<PropertySource<?>> sourcesOf(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .filter(source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                .toList();
    }

    private ConfigurableEnvironment environmentOf(List<PropertySource<?>> sources) {
        ConfigurableEnvironment copy = new AbstractEnvironment() {};
        sources.forEach(copy.getPropertySources()::addLast);
        copy.setConversionService(environment.getConversionService());
        copy.setActiveProfiles(environment.getActiveProfiles());
        copy.setDefaultProfiles(environment.getDefaultProfiles());
        ConfigurationPropertySources.attach(copy);
        return copy;
    }

    /** The new imports take the place of the old ones. Every other source stays where the application put it. */
    private static List<PropertySource<?>> merge(
            List<PropertySource<?>> live, List<PropertySource<?>> loaded, Load current, Load next) {
        Map<String, PropertySource<?>> fresh = new HashMap<>();
        loaded.forEach(source -> fresh.put(source.getName(), source));
        List<PropertySource<?>> merged = new ArrayList<>();
        int firstImport = -1;
        int afterBase = 0;
        for (PropertySource<?> source : live) {
            String name = source.getName();
            if (current.imported.contains(name)) {
                firstImport = firstImport < 0 ? merged.size() : firstImport;
            } else if (!name.equals(DECRYPTED)) {
                merged.add(fresh.getOrDefault(name, source));
                afterBase = next.base.contains(name) && !KEPT_LAST.contains(name) ? merged.size() : afterBase;
            }
        }
        merged.addAll(
                firstImport < 0 ? afterBase : firstImport,
                next.imported.stream().map(fresh::get).filter(Objects::nonNull).toList());
        if (fresh.containsKey(DECRYPTED)) {
            merged.add(
                    Math.max(0, Math.min(live.indexOf(PropertySource.named(DECRYPTED)), merged.size())),
                    fresh.get(DECRYPTED));
        }
        return merged;
    }

    /** An optional import that cannot be reached gives nothing, or an empty source, and says nothing. */
    private static void checkNothingVanished(
            List<PropertySource<?>> live, List<PropertySource<?>> candidate, Load current, Load next) {
        boolean sameImports = importLocations(live).equals(importLocations(candidate));
        for (PropertySource<?> before : live) {
            String name = before.getName();
            int index = candidate.indexOf(before);
            boolean remote = current.imported.contains(name)
                    && !name.startsWith(GivenContent.PREFIX)
                    && !ON_DISK.matcher(name).matches();
            boolean lost = index < 0
                    ? remote && sameImports
                    : (remote || BootstrapImports.owns(before)) && isEmpty(candidate.get(index));
            if (lost
                    && !isEmpty(before)
                    && !name.endsWith(ConfigServerConfigDataLoader.CONFIG_CLIENT_PROPERTYSOURCE_NAME)) {
                next.fail(
                        new Problem(
                                null,
                                "an import could not be read, or came back empty",
                                name.replaceAll("://[^/@\\s]*@", "://")),
                        true);
            }
        }
    }

    private static List<String> importLocations(List<PropertySource<?>> sources) {
        return sources.stream()
                .filter(MapPropertySource.class::isInstance)
                .flatMap(source -> ((MapPropertySource) source).getSource().entrySet().stream())
                .filter(entry -> entry.getKey().startsWith("spring.config.import"))
                .map(entry -> String.valueOf(entry.getValue()))
                .toList();
    }

    private static boolean isEmpty(PropertySource<?> source) {
        return source instanceof EnumerablePropertySource<?> keys && keys.getPropertyNames().length == 0;
    }
}
