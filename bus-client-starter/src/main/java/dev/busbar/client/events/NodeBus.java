package dev.busbar.client.events;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.transport.Wish;
import dev.busbar.client.Bus;
import dev.busbar.client.Verdict;
import dev.busbar.client.VerdictUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Bus} of a node.
 *
 * @param destination a completed one; none leaves it to the event
 */
record NodeBus(
        ApplicationEvents events,
        PendingVerdicts verdicts,
        String origin,
        @Nullable String destination) implements Bus {

    @Override
    public Bus to(String destination) {
        return new NodeBus(events, verdicts, origin, EventCodec.completed(destination));
    }

    @Override
    public void publish(Object event) {
        events.send(events.encode(event, origin, destination), Wish.ECHO);
    }

    @Override
    public CompletableFuture<Verdict> publishForVerdict(Object event, Duration wait) {
        BusMessage draft = events.encode(event, origin, destination);
        Envelope envelope = draft.envelope();
        String id;
        try {
            id = verdicts.expect(envelope);
        } catch (IOException e) {
            events.send(draft, Wish.ECHO);
            return CompletableFuture.failedFuture(new VerdictUnavailableException(envelope.type(), e));
        }
        events.send(draft.withId(id), Wish.ECHO, Wish.RECEIPT);
        return verdicts.await(envelope.type(), id, wait);
    }
}
