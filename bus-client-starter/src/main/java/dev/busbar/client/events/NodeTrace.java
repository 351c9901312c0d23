package dev.busbar.client.events;

import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.trace.TraceEntry;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The events that this node has seen lately, and what it made of them. */
public class NodeTrace {

    private final Clock clock;
    private final String self;
    private final Deque<TraceEntry> entries = new ArrayDeque<>();

    NodeTrace(Clock clock, String self) {
        this.clock = clock;
        this.self = self;
    }

    void sent(Envelope event) {
        add(TraceEntry.sent(clock.instant(), event));
    }

    void answered(Envelope event, Result result) {
        add(TraceEntry.answered(clock.instant(), event, self, result));
    }

    private synchronized void add(TraceEntry entry) {
        if (entries.size() == TraceEntry.LIMIT) {
            entries.removeLast();
        }
        entries.addFirst(entry);
    }

    /** Newest first. */
    public synchronized List<TraceEntry> entries() {
        return List.copyOf(entries);
    }
}
