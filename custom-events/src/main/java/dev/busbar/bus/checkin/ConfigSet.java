package dev.busbar.bus.checkin;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * One config request of a node, as the Config Server API takes it.
 *
 * @param name application names, separated by commas
 * @param profiles profiles, separated by commas
 * @param label a branch, tag or commit; none means the default branch
 */
public record ConfigSet(
        String name, String profiles, @Nullable String label) {

    public ConfigSet {
        requireNonNull(name, "name");
        requireNonNull(profiles, "profiles");
        label = StringUtils.hasText(label) ? label : null;
    }

    public List<String> names() {
        return List.of(StringUtils.commaDelimitedListToStringArray(name));
    }

    public List<String> profileNames() {
        return List.of(StringUtils.commaDelimitedListToStringArray(profiles));
    }

    @Override
    public String toString() {
        return name + "/" + profiles + (label == null ? "" : "/" + label);
    }
}
