package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Changes the environment's property sources, and notices the ones that were edited in place. */
final class LiveSources {

    private static final String MANAGER = "manager";

    private final ConfigurableEnvironment environment;
    private Map<String, Map<String, Object>> accepted = Map.of();

    LiveSources(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    Config current() {
        return Config.of(environment);
    }

    /** Makes the config live. A concurrent reader gets a key's old value or its new one, and nothing else. */
    void install(Config config) {
        MutablePropertySources live = environment.getPropertySources();
        List<PropertySource<?>> present = new ArrayList<>();
        live.forEach(present::add);
        present.removeIf(Config::isView);
        List<PropertySource<?>> wanted = config.sources();
        Set<Object> added = Identity.newSet();
        added.addAll(wanted);
        present.forEach(added::remove);
        if (present.equals(wanted) && added.size() <= 1) {
            for (Object source : added) {
                live.replace(((PropertySource<?>) source).getName(), (PropertySource<?>) source);
            }
            return;
        }
        // The list changes one source at a time, so the whole new config stands in front of it meanwhile.
        Screen screen = new Screen(config.toEnvironment(environment));
        live.addFirst(screen);
        try {
            // From the bottom up, so that a deleted key never shows a value that it used to override.
            for (int i = present.size() - 1; i >= 0; i--) {
                live.remove(present.get(i).getName());
            }
            wanted.forEach(live::addLast);
        } finally {
            live.remove(screen.getName());
        }
    }

    /** Takes the present content of the editable sources as the one that the beans have seen. */
    void accept() {
        accepted = editable();
    }

    /** Does the same for some keys only. */
    void accept(Set<String> keys) {
        Map<String, Map<String, Object>> now = editable();
        now.forEach((name, entries) -> {
            Map<String, Object> seen = new HashMap<>(accepted.getOrDefault(name, Map.of()));
            keys.forEach(key -> seen.compute(key, (same, old) -> entries.get(key)));
            entries.clear();
            entries.putAll(seen);
        });
        accepted = now;
    }

    /** The keys that were edited in place since {@link #accept}, as {@code System.setProperty} does. */
    Set<String> edits() {
        Set<String> keys = new HashSet<>();
        editable().forEach((name, now) -> Diff.collectDifferences(accepted.getOrDefault(name, Map.of()), now, keys));
        return keys;
    }

    /** Takes back what {@code EnvironmentManager} did to the keys. */
    void revertManaged(Set<String> keys) {
        if (environment.getPropertySources().get(MANAGER) instanceof MapPropertySource manager) {
            Map<String, Object> before = accepted.getOrDefault(MANAGER, Map.of());
            keys.forEach(key -> manager.getSource().compute(key, (same, rejected) -> before.get(key)));
        }
    }

    private Map<String, Map<String, Object>> editable() {
        Map<String, Map<String, Object>> copies = new HashMap<>();
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof MapPropertySource
                    && !(source instanceof OriginTrackedMapPropertySource)
                    && !(source instanceof SystemEnvironmentPropertySource)) {
                copies.put(source.getName(), requireNonNull(Diff.entries(source)));
            }
        }
        return copies;
    }

    /** Boot's binder looks inside a source that wraps an environment, so relaxed names keep their precedence. */
    private static final class Screen extends PropertySource<ConfigurableEnvironment> {

        Screen(ConfigurableEnvironment environment) {
            super("busbarCandidate", environment);
        }

        @Override
        public @Nullable Object getProperty(String name) {
            for (PropertySource<?> inner : getSource().getPropertySources()) {
                Object value = inner.getProperty(name);
                if (value != null) {
                    return value;
                }
            }
            return null;
        }
    }
}
