package dev.busbar.client.imports;

import static java.util.Objects.requireNonNull;

import dev.busbar.bus.checkin.SetContent;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.config.client.ConfigServerConfigDataLoader;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/**
 * The short way to a candidate. When a change from the server only alters values, the result of loading everything again
 * is known: the same property sources in the same places. So only those that differ are built anew.
 */
final class ValueSwap {

    /** Keys that steer loading itself. */
    private static final List<String> STEERING =
            List.of("spring.config", "spring.profiles", "spring.cloud.config", "spring.application", "encrypt.");

    private ValueSwap() {}

    /** The candidate, or null if the change may alter which sources there are. On success, {@code next} is filled in. */
    static @Nullable List<PropertySource<?>> candidate(List<PropertySource<?>> live, Load current, Load next) {
        if (!next.given.keySet().equals(current.sets)
                || next.given.values().stream().filter(SetContent::exists).count() != current.contents.size()) {
            return null;
        }
        Map<String, SetContent.Source> sources = new HashMap<>();
        Set<String> revisions = new HashSet<>();
        for (SetContent before : current.contents.values()) {
            SetContent after = requireNonNull(next.given.get(before.set()));
            if (!after.exists() || !hasSameShape(before, after) || !collect(after, sources)) {
                return null;
            }
            revisions.add(String.valueOf(after.revision()));
        }
        // With client-side decryption, a further source is derived from the values.
        if (revisions.size() != 1
                || live.stream().anyMatch(source -> source.getName().equals(Reload.DECRYPTED))) {
            return null;
        }
        next.base.addAll(current.base);
        next.imported.addAll(current.imported);
        next.sets.addAll(current.sets);
        current.contents.keySet().forEach(set -> next.contents.put(set, requireNonNull(next.given.get(set))));
        GivenContent loader = new GivenContent(next.given);
        return live.stream()
                .<PropertySource<?>>map(source -> {
                    if (source.getName().equals(ConfigServerConfigDataLoader.CONFIG_CLIENT_PROPERTYSOURCE_NAME)) {
                        return new MapPropertySource(
                                source.getName(),
                                Map.of(
                                        GivenContent.VERSION,
                                        revisions.iterator().next()));
                    }
                    SetContent.Source replacement = sources.get(source.getName());
                    return replacement == null || hasValues(source, replacement)
                            ? source
                            : loader.propertySource(replacement);
                })
                .toList();
    }

    /** False if two different sources share a name, as those of two labels do. */
    private static boolean collect(SetContent content, Map<String, SetContent.Source> sources) {
        for (SetContent.Source source : content.sources()) {
            SetContent.Source namesake = sources.put(GivenContent.PREFIX + source.name(), source);
            if (namesake != null && !namesake.equals(source)) {
                return false;
            }
        }
        return true;
    }

    private static boolean hasSameShape(SetContent before, SetContent after) {
        return before.sources().size() == after.sources().size()
                && IntStream.range(0, after.sources().size()).allMatch(i -> {
                    SetContent.Source was = before.sources().get(i);
                    SetContent.Source is = after.sources().get(i);
                    return was.name().equals(is.name()) && steering(was).equals(steering(is));
                });
    }

    private static Map<String, String> steering(SetContent.Source source) {
        Map<String, String> entries = new HashMap<>();
        source.values().forEach((key, described) -> {
            Object value = GivenContent.plain(described);
            if (steers(key) || (value instanceof String text && text.startsWith("{cipher}"))) {
                entries.put(key, String.valueOf(value));
            }
        });
        return entries;
    }

    private static boolean steers(String key) {
        for (String prefix : STEERING) {
            if (key.regionMatches(true, 0, prefix, 0, prefix.length())) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasValues(PropertySource<?> live, SetContent.Source source) {
        return live.getSource() instanceof Map<?, ?> values
                && values.size() == source.values().size()
                && source.values().entrySet().stream()
                        .allMatch(entry ->
                                Objects.equals(live.getProperty(entry.getKey()), GivenContent.plain(entry.getValue())));
    }
}
