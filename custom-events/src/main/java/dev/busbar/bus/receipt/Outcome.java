package dev.busbar.bus.receipt;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How a node dealt with an event or a config change. */
public enum Outcome {
    /** The work is done: the application already sees the result. */
    APPLIED,
    /** There was nothing to do. */
    UNCHANGED,
    /** The node refuses the config, and keeps its old values. */
    REJECTED,
    /** A fetch or a listener threw. */
    FAILED,
    /** Nothing on the node handles the event. */
    UNSUPPORTED,
    /** A stock client saw the event; what it did is unknown. */
    ACKED,
    /** An expected node has not answered. Only a server says this. */
    SILENT;

    /** The name in JSON, in the ledger and in metrics. */
    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
