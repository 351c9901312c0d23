package dev.busbar.bus.checkin;

import java.util.Collection;
import java.util.List;

/**
 * A hint that some nodes have a new target and should check in now. It carries no config.
 *
 * @param sets the sets whose nodes are meant; none means every node that the destination matches
 */
public record Announcement(List<ConfigSet> sets) {

    /** The type of the bus message that carries an announcement. */
    public static final String TYPE = "BusbarAnnouncement";

    public boolean concerns(Collection<ConfigSet> loaded) {
        return sets.isEmpty() || loaded.stream().anyMatch(sets::contains);
    }
}
