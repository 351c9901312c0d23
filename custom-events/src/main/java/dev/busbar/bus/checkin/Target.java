package dev.busbar.bus.checkin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node should run.
 *
 * @param event the id of the refresh that led to it, if there was one
 * @param configs the content of each of the node's sets; none if the node must fetch its config itself
 */
public record Target(Position position, Mode mode, @Nullable String event, List<SetContent> configs) {

    /** How much of its config a node reads again, from least to most. */
    public enum Mode {
        /** Only what the server gives. */
        SERVER_CONFIG,
        /** Its other imports too. */
        ALL_IMPORTS,
        /** All imports, and then it rebuilds every refreshable bean, changed or not. */
        FORCE
    }
}
