package dev.busbar.client.events;

import dev.busbar.bus.checkin.VerdictRequest;
import dev.busbar.client.Verdict;
import java.io.IOException;
import java.time.Duration;

/** The server, as far as a publisher that wants a verdict needs it. */
public interface VerdictSource {

    /** Makes the server expect receipts, and returns the id that the event must have. */
    String expect(VerdictRequest request) throws IOException;

    /** The verdict once it is complete, or as it stands after the wait. An implementation may give up sooner. */
    Verdict await(String event, Duration wait) throws IOException;
}
