package dev.busbar.server.fleet;

import dev.busbar.bus.checkin.Target;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refreshes that a node owes. Those that pile up become one.
 *
 * @param events the events that the node's next report answers, oldest first
 */
record Order(Target.Mode mode, List<String> events) {

    private static final int MAX_EVENTS = 100;

    /** Only brings the node to its stable config. */
    static final Order CATCH_UP = new Order(Target.Mode.SERVER_CONFIG, List.of());

    static @Nullable Order merge(@Nullable Order earlier, @Nullable Order later) {
        if (earlier == null || later == null) {
            return earlier == null ? later : earlier;
        }
        int excess = Math.max(0, earlier.events.size() + later.events.size() - MAX_EVENTS);
        return new Order(
                Collections.max(List.of(earlier.mode, later.mode)),
                Stream.concat(earlier.events.stream(), later.events.stream())
                        .skip(excess)
                        .toList());
    }
}
