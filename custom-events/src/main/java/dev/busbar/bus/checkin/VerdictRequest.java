package dev.busbar.bus.checkin;

import static java.util.Objects.requireNonNull;

/** A node's notice that it is about to publish an event whose verdict it wants. */
public record VerdictRequest(String type, String origin, String destination) {

    /** Where it is posted. The verdict is then read below this path, by the event's id. */
    public static final String PATH = "/busbar/api/verdicts";

    public VerdictRequest {
        requireNonNull(type, "type");
        requireNonNull(origin, "origin");
        requireNonNull(destination, "destination");
    }

    /** The id that the event must have. The server draws it, so that no node can claim another's event. */
    public record Reply(String id) {}
}
