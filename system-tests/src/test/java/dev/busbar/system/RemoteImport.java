package dev.busbar.system;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.context.config.ConfigDataLoader;
import org.springframework.boot.context.config.ConfigDataLoaderContext;
import org.springframework.boot.context.config.ConfigDataLocation;
import org.springframework.boot.context.config.ConfigDataLocationResolver;
import org.springframework.boot.context.config.ConfigDataLocationResolverContext;
import org.springframework.boot.context.config.ConfigDataResource;
import org.springframework.core.env.MapPropertySource;

/** The import {@code remote:}. Like Vault's without fail-fast, it gives an empty source when it cannot be reached. */
class RemoteImport
        implements ConfigDataLocationResolver<RemoteImport.Location>, ConfigDataLoader<RemoteImport.Location> {

    static final AtomicReference<Map<String, Object>> CONTENT = new AtomicReference<>();

    private static final Location LOCATION = new Location();

    @Override
    public boolean isResolvable(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return location.hasPrefix("remote:");
    }

    @Override
    public List<Location> resolve(ConfigDataLocationResolverContext context, ConfigDataLocation location) {
        return List.of(LOCATION);
    }

    @Override
    public ConfigData load(ConfigDataLoaderContext context, Location resource) {
        return new ConfigData(
                List.of(new MapPropertySource("secret/remote", requireNonNullElse(CONTENT.get(), Map.of()))));
    }

    static final class Location extends ConfigDataResource {}
}
