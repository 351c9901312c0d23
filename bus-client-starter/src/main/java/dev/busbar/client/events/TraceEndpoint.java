package dev.busbar.client.events;

import dev.busbar.bus.trace.TraceEntry;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** {@code /actuator/bustrace} on a node. */
@Endpoint(id = "bustrace")
class TraceEndpoint {

    private final NodeTrace trace;

    TraceEndpoint(NodeTrace trace) {
        this.trace = trace;
    }

    @ReadOperation
    TraceEntry.Trace trace() {
        return new TraceEntry.Trace(trace.entries());
    }
}
