package dev.busbar.bus.checkin;

import static java.util.Objects.requireNonNull;

import dev.busbar.bus.message.Destinations;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who a node is.
 *
 * @param id a bus id that no other process has
 * @param aliases other ids that destinations are matched against, such as one for each config name
 * @param build the application's version, if it is known
 */
public record NodeIdentity(
        String id, List<String> aliases, @Nullable String build) {

    public NodeIdentity {
        requireNonNull(id, "id");
        aliases = List.copyOf(aliases);
    }

    /** The application that a bus id starts with. */
    public static String applicationOf(String id) {
        return id.split(":", 2)[0];
    }

    /** Whether an event with this completed destination is for the node. */
    public boolean matches(String destination) {
        return Destinations.matches(destination, List.of(id)) || Destinations.matches(destination, aliases);
    }
}
