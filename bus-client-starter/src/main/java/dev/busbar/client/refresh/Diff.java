package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyCaching;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.InputStreamSource;
import org.springframework.util.PlaceholderResolutionException;

/**
 * Finds the keys whose winning value differs between two configs. Values are compared as written, so
 * {@code ${random.uuid}} and a placeholder that has no value are no difference.
 *
 * @param keys the keys that differ, before placeholders are followed
 * @param opaque whether a source that cannot list its keys came, went or was replaced, so that anything may differ
 */
record Diff(Set<String> keys, boolean opaque) {

    private static final String BOOKKEEPING = "config.client.";
    private static final Pattern LIST_INDEX = Pattern.compile("\\[\\d+]");

    static Diff between(Config before, Config after) {
        Set<String> touched = new HashSet<>();
        boolean opaque = !collectTouched(before.sources(), after.sources(), touched);
        touched.removeIf(key -> key.startsWith(BOOKKEEPING));
        Set<String> keys = new HashSet<>();
        Set<String> lists = new HashSet<>();
        // Without the overrides, Boot lists a mutable source's keys again on every miss.
        var cachingBefore = ConfigurationPropertyCaching.get(before.relaxed()).override();
        var cachingAfter = ConfigurationPropertyCaching.get(after.relaxed()).override();
        try (cachingBefore;
                cachingAfter) {
            for (String key : touched) {
                if (differs(key, before, after)) {
                    keys.add(key);
                } else if (listOf(key) != null) {
                    lists.add(listOf(key));
                }
            }
        }
        if (!lists.isEmpty()) {
            collectDifferences(items(before, lists), items(after, lists), keys);
        }
        return new Diff(keys, opaque);
    }

    /** Adds to {@code changed} every key whose placeholders lead to one of them. */
    static Set<String> throughPlaceholders(Set<String> changed, Config config) {
        if (changed.isEmpty()) {
            return changed;
        }
        Set<String> names = new HashSet<>();
        changed.forEach(key -> names.add(Keys.uniform(key)));
        Set<String> all = new HashSet<>(changed);
        var caching = ConfigurationPropertyCaching.get(config.relaxed()).override();
        try (caching) {
            for (PropertySource<?> source : config.sources()) {
                requireNonNullElse(entries(source), Map.<String, Object>of()).forEach((key, value) -> {
                    if (unwrap(value) instanceof String text && text.contains("${") && refersTo(names, key, config)) {
                        all.add(key);
                    }
                });
            }
        }
        return all;
    }

    private static boolean refersTo(Set<String> names, String key, Config config) {
        Set<String> used = new HashSet<>();
        try {
            config.resolve(requireNonNullElse(config.text(key), ""), name -> {
                used.add(Keys.uniform(name));
                return true;
            });
        } catch (PlaceholderResolutionException circular) {
            // A cycle is a fault only for a bean that reads it, and binding that bean reports it.
            return !Collections.disjoint(names, used);
        }
        return !Collections.disjoint(names, used);
    }

    /** Collects the keys of sources that came, went, moved or changed; false if one cannot list its keys. */
    private static boolean collectTouched(
            List<PropertySource<?>> before, List<PropertySource<?>> after, Set<String> touched) {
        // Property sources are equal when their names are.
        List<PropertySource<?>> keptBefore = new ArrayList<>(before);
        List<PropertySource<?>> keptAfter = new ArrayList<>(after);
        keptBefore.retainAll(after);
        keptAfter.retainAll(before);
        boolean listed = true;
        for (int i = 0; i < keptBefore.size(); i++) {
            PropertySource<?> was = keptBefore.get(i);
            PropertySource<?> now = keptAfter.get(i);
            if (!was.equals(now)) {
                listed &= compare(was, null, touched) && compare(null, now, touched);
            } else if (!Identity.same(was, now)) {
                listed &= compare(was, now, touched);
            }
        }
        for (PropertySource<?> source : before) {
            listed &= keptBefore.contains(source) || compare(source, null, touched);
        }
        for (PropertySource<?> source : after) {
            listed &= keptAfter.contains(source) || compare(null, source, touched);
        }
        return listed;
    }

    private static boolean compare(
            @Nullable PropertySource<?> was, @Nullable PropertySource<?> now, Set<String> touched) {
        Map<String, Object> before = was == null ? Map.of() : entries(was);
        Map<String, Object> after = now == null ? Map.of() : entries(now);
        if (before == null || after == null) {
            return false;
        }
        collectDifferences(before, after, touched);
        return true;
    }

    /** Adds the keys that only one map has, or that have different values in the two. */
    static void collectDifferences(Map<String, Object> before, Map<String, Object> after, Set<String> keys) {
        before.forEach((key, value) -> {
            if (!same(value, after.get(key))) {
                keys.add(key);
            }
        });
        after.forEach((key, value) -> {
            if (value != null && before.get(key) == null) {
                keys.add(key);
            }
        });
    }

    /** A source's keys and values, or null if it cannot list them. */
    static @Nullable Map<String, Object> entries(PropertySource<?> source) {
        if (source instanceof OriginTrackedMapPropertySource || source instanceof SystemEnvironmentPropertySource) {
            return ((MapPropertySource) source).getSource();
        }
        Map<String, Object> entries = new HashMap<>();
        if (source instanceof CompositePropertySource composite) {
            for (PropertySource<?> part : composite.getPropertySources()) {
                Map<String, Object> more = entries(part);
                if (more == null) {
                    return null;
                }
                more.forEach(entries::putIfAbsent);
            }
        } else if (source instanceof EnumerablePropertySource<?> enumerable) {
            for (String key : enumerable.getPropertyNames()) {
                entries.put(key, source.getProperty(key));
            }
        } else if (!(source instanceof PropertySource.StubPropertySource) && !isRandom(source)) {
            return null;
        }
        return entries;
    }

    private static boolean isRandom(PropertySource<?> source) {
        return source.getSource() instanceof PropertySource<?> wrapped
                ? isRandom(wrapped)
                : source.getSource() instanceof Random;
    }

    private static boolean differs(String key, Config before, Config after) {
        ConfigurationProperty was = before.find(key);
        ConfigurationProperty now = after.find(key);
        if (!same(was == null ? null : was.getValue(), now == null ? null : now.getValue())) {
            return true;
        }
        // Each spelling makes its own map entry, and only a canonical one is looked up under the others.
        Object exactBefore = before.exact(key);
        Object exactAfter = after.exact(key);
        return ConfigurationPropertyName.isValid(key)
                ? (exactBefore == null) != (exactAfter == null)
                : !same(exactBefore, exactAfter);
    }

    /** The items of the given lists. The first source that has any item supplies the whole list. */
    private static Map<String, Object> items(Config config, Set<String> lists) {
        Map<String, Object> items = new HashMap<>();
        Set<String> open = new HashSet<>(lists);
        for (PropertySource<?> source : config.sources()) {
            Set<String> supplied = new HashSet<>();
            requireNonNullElse(entries(source), Map.<String, Object>of()).forEach((key, value) -> {
                String list = requireNonNullElse(listOf(key), Keys.uniform(key));
                if (open.contains(list)) {
                    items.put(key, value);
                    supplied.add(list);
                }
            });
            open.removeAll(supplied);
        }
        return items;
    }

    private static @Nullable String listOf(String key) {
        Matcher index = LIST_INDEX.matcher(key);
        return index.find() ? Keys.uniform(key.substring(0, index.start())) : null;
    }

    private static boolean same(@Nullable Object one, @Nullable Object other) {
        Object first = unwrap(one);
        Object second = unwrap(other);
        if (Objects.deepEquals(first, second)) {
            return true;
        }
        if (first instanceof InputStreamSource file && second instanceof InputStreamSource otherFile) {
            return sameContent(file, otherFile);
        }
        // YAML says 5 where a properties file says "5".
        return first != null && second != null && first.toString().equals(second.toString());
    }

    private static boolean sameContent(InputStreamSource one, InputStreamSource other) {
        try (InputStream first = one.getInputStream();
                InputStream second = other.getInputStream()) {
            return Arrays.equals(first.readAllBytes(), second.readAllBytes());
        } catch (IOException | IllegalStateException unreadable) {
            return false;
        }
    }

    private static @Nullable Object unwrap(@Nullable Object value) {
        return value instanceof OriginTrackedValue tracked ? tracked.getValue() : value;
    }
}
