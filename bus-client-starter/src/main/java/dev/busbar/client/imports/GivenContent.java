package dev.busbar.client.imports;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.context.config.ConfigDataLoaderContext;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.cloud.config.client.ConfigClientProperties;
import org.springframework.cloud.config.client.ConfigServerConfigDataLoader;
import org.springframework.cloud.config.client.ConfigServerConfigDataResource;
import org.springframework.cloud.config.environment.Environment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/** The stock loader, fed with content that the node already has. What it makes of it is what a fetch would have made. */
final class GivenContent extends ConfigServerConfigDataLoader {

    static final String PREFIX = "configserver:";
    static final String VERSION = "config.client.version";

    private final Map<ConfigSet, SetContent> contents;

    GivenContent(Map<ConfigSet, SetContent> contents) {
        super(Supplier::get);
        this.contents = contents;
    }

    /** The requests that the stock loader makes for an import, until one is answered. */
    static List<ConfigSet> requests(ConfigServerConfigDataResource resource) {
        ConfigClientProperties properties = resource.getProperties();
        return requests(properties, resource.getProfiles(), properties.isSendAllLabels());
    }

    static List<ConfigSet> requests(ConfigClientProperties properties, String profiles, boolean allLabelsAtOnce) {
        String label = requireNonNullElse(properties.getLabel(), "");
        return Arrays.stream(allLabelsAtOnce ? new String[] {label} : label.split(",", -1))
                .map(one -> new ConfigSet(properties.getName(), profiles, one.trim()))
                .toList();
    }

    /** The content that the stock loader made into this config data. */
    static SetContent of(ConfigSet set, ConfigData data) {
        List<SetContent.Source> sources = new ArrayList<>();
        String revision = null;
        for (PropertySource<?> source : data.getPropertySources()) {
            if (source.getName().equals(CONFIG_CLIENT_PROPERTYSOURCE_NAME)) {
                revision = (String) source.getProperty(VERSION);
            } else if (source instanceof EnumerablePropertySource<?> keys
                    && source.getName().startsWith(PREFIX)) {
                Map<String, Object> values = new LinkedHashMap<>();
                Arrays.stream(keys.getPropertyNames()).forEach(key -> values.put(key, source.getProperty(key)));
                sources.add(0, new SetContent.Source(source.getName().substring(PREFIX.length()), values));
            }
        }
        return new SetContent(set, "", revision, sources);
    }

    /** A value without the origin that may come with it. */
    static @Nullable Object plain(@Nullable Object value) {
        return value instanceof Map<?, ?> described && described.containsKey("origin") ? described.get("value") : value;
    }

    PropertySource<?> propertySource(SetContent.Source source) {
        return new OriginTrackedMapPropertySource(
                PREFIX + source.name(), translateOrigins(source.name(), source.values()), true);
    }

    @Override
    protected @Nullable Environment getRemoteEnvironment(
            ConfigDataLoaderContext context,
            ConfigServerConfigDataResource resource,
            String label,
            @Nullable String state) {
        SetContent content =
                contents.get(new ConfigSet(resource.getProperties().getName(), resource.getProfiles(), label));
        if (content == null || !content.exists()) {
            return null;
        }
        Environment environment = new Environment(
                content.set().name(),
                content.set().profileNames().toArray(String[]::new),
                label,
                content.revision(),
                null);
        content.sources()
                .forEach(source -> environment.add(new org.springframework.cloud.config.environment.PropertySource(
                        source.name(), source.values())));
        return environment;
    }

    @Override
    protected void log(Environment result) {}
}
