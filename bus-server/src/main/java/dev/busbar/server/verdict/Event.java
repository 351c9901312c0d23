package dev.busbar.server.verdict;

import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Problem;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event as the ledger keeps it. Payloads and cache keys are left out, since they can be personal data.
 *
 * @param actor the name of the token that asked for it; none if it was only seen on the bus
 */
public record Event(Envelope envelope, Instant at, @Nullable String actor, Findings findings) {

    /**
     * What the server itself found out.
     *
     * @param fetchFailure why git could not be fetched
     * @param problems why a commit is held
     * @param unverified applications that may have stock clients, which send no receipts
     * @param unmatched whether an explicit destination matched no known node or reader
     */
    public record Findings(
            @Nullable String fetchFailure, List<Problem> problems, List<String> unverified, boolean unmatched) {

        public static final Findings NONE = new Findings(null, List.of(), List.of(), false);
    }
}
