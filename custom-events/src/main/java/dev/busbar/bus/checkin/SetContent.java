package dev.busbar.bus.checkin;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a config set resolves to.
 *
 * @param digest changes when, and only when, the set's effective content does
 * @param revision the commit that it comes from
 * @param sources highest precedence first
 */
public record SetContent(
        ConfigSet set, String digest, @Nullable String revision, List<Source> sources) {

    private static final String NOT_FOUND = "not-found";

    /** The content of a set for which a read would answer 404. */
    public static SetContent notFound(ConfigSet set) {
        return new SetContent(set, NOT_FOUND, null, List.of());
    }

    public boolean exists() {
        return !NOT_FOUND.equals(digest);
    }

    /** One file or document. Its values have the shape of the Config Server's reply with origins. */
    public record Source(String name, Map<String, Object> values) {

        @Override
        public String toString() {
            return name;
        }
    }
}
