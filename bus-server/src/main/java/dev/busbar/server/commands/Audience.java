package dev.busbar.server.commands;

import dev.busbar.bus.message.Envelope;
import dev.busbar.server.fleet.Fleet;
import dev.busbar.server.verdict.EventRecorder;
import dev.busbar.server.verdict.Route;
import dev.busbar.server.verdict.Verdicts;
import java.util.List;
import org.springframework.stereotype.Component;

/** Settles which nodes must answer an event on the bus. */
@Component
class Audience {

    private final Fleet fleet;
    private final Verdicts verdicts;
    private final EventRecorder events;

    Audience(Fleet fleet, Verdicts verdicts, EventRecorder events) {
        this.fleet = fleet;
        this.verdicts = verdicts;
        this.events = events;
    }

    /** Records the event and its audience. It has to be called before the event is sent. */
    void expect(Envelope event, String actor) {
        List<String> expected = fleet.live(event.destination());
        verdicts.expect(event.id(), expected, Route.BUS);
        events.record(event, events.now(), actor, List.of(event.destination()), !expected.isEmpty(), null, List.of());
    }
}
