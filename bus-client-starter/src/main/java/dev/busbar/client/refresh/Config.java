package dev.busbar.client.refresh;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.Origin;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.util.PropertyPlaceholderHelper;

/** One list of property sources, live or candidate, read as the environment would read it. */
final class Config {

    private static final Pattern USER_INFO = Pattern.compile("(?<=://)[^/@\\s]*@");
    private static final PropertyPlaceholderHelper PLACEHOLDERS =
            new PropertyPlaceholderHelper("${", "}", ":", '\\', true);

    private final List<PropertySource<?>> sources = new ArrayList<>();
    private final List<ConfigurationPropertySource> relaxed = new ArrayList<>();
    private final IdentityHashMap<Object, ConfigurationPropertySource> adapters;

    private Config(Iterable<PropertySource<?>> all, IdentityHashMap<Object, ConfigurationPropertySource> adapters) {
        this.adapters = adapters;
        for (PropertySource<?> source : all) {
            if (isView(source)) {
                continue;
            }
            sources.add(source);
            ConfigurationPropertySource known = adapters.get(source);
            if (known != null) {
                relaxed.add(known);
            } else {
                ConfigurationPropertySources.from(List.<PropertySource<?>>of(source))
                        .forEach(relaxed::add);
            }
        }
    }

    static Config of(ConfigurableEnvironment environment) {
        // Boot has already parsed the names in these adapters, which is most of the cost of a relaxed lookup.
        IdentityHashMap<Object, ConfigurationPropertySource> adapters = new IdentityHashMap<>();
        for (ConfigurationPropertySource adapter : ConfigurationPropertySources.get(environment)) {
            adapters.put(adapter.getUnderlyingSource(), adapter);
        }
        return new Config(environment.getPropertySources(), adapters);
    }

    /** Whether the source only looks at the others, and holds no config. */
    static boolean isView(PropertySource<?> source) {
        return source instanceof ReadTracker.Probe
                || ConfigurationPropertySources.isAttachedConfigurationPropertySource(source);
    }

    Config with(List<PropertySource<?>> others) {
        return new Config(others, adapters);
    }

    List<PropertySource<?>> sources() {
        return sources;
    }

    List<ConfigurationPropertySource> relaxed() {
        return relaxed;
    }

    /** The winning entry under any spelling of the key. */
    @Nullable
    ConfigurationProperty find(String key) {
        ConfigurationPropertyName name = ConfigurationPropertyName.adapt(key, '.');
        for (ConfigurationPropertySource source : relaxed) {
            ConfigurationProperty property = source.getConfigurationProperty(name);
            if (property != null) {
                return property;
            }
        }
        return null;
    }

    /** The winning value under exactly this spelling. */
    @Nullable
    Object exact(String key) {
        for (PropertySource<?> source : sources) {
            Object value = source.getProperty(key);
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    /** What a placeholder stands for: only a canonical name is looked up under other spellings. */
    @Nullable
    String text(String key) {
        ConfigurationProperty property = ConfigurationPropertyName.isValid(key) ? find(key) : null;
        Object value = property != null ? property.getValue() : exact(key);
        return value == null ? null : value.toString();
    }

    /** Resolves the placeholders that {@code wanted} accepts and that have a value, and leaves the rest. */
    String resolve(String text, Predicate<String> wanted) {
        return PLACEHOLDERS.replacePlaceholders(text, name -> wanted.test(name) ? text(name) : null);
    }

    /** The file and line that set the key. */
    @Nullable
    String origin(String key) {
        return describe(Origin.from(find(key)));
    }

    static @Nullable String describe(@Nullable Origin origin) {
        return origin == null ? null : USER_INFO.matcher(origin.toString()).replaceAll("");
    }

    /** A detached environment with these sources, and the profiles and conversions of {@code live}. */
    ConfigurableEnvironment toEnvironment(ConfigurableEnvironment live) {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        sources.forEach(environment.getPropertySources()::addLast);
        ConfigurationPropertySources.attach(environment);
        environment.setActiveProfiles(live.getActiveProfiles());
        environment.setDefaultProfiles(live.getDefaultProfiles());
        environment.setConversionService(live.getConversionService());
        return environment;
    }
}
