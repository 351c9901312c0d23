package dev.busbar.client.events;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Destinations;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.client.Bus;
import dev.busbar.client.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Primary;

/**
 * A {@link Bus} for tests, with no broker and no server: add it with {@code @Import(TestBus.class)}. It takes each
 * event through its JSON, and runs the context's listeners before it returns if the destination matches
 * {@code spring.application.name}. What a listener throws reaches the test.
 */
@Primary
public final class TestBus implements Bus {

    private final Node node;
    private final @Nullable String destination;

    @Autowired
    public TestBus(ConfigurableApplicationContext context) {
        this(new Node(context, new EventCodec(context, new EventTypes(context)), new CopyOnWriteArrayList<>()), null);
    }

    private TestBus(Node node, @Nullable String destination) {
        this.node = node;
        this.destination = destination;
    }

    @Override
    public Bus to(String destination) {
        return new TestBus(node, EventCodec.completed(destination));
    }

    @Override
    public void publish(Object event) {
        deliver(event);
    }

    @Override
    public CompletableFuture<Verdict> publishForVerdict(Object event, Duration wait) {
        return CompletableFuture.completedFuture(deliver(event));
    }

    private Verdict deliver(Object event) {
        BusMessage message = node.codec().encode(event, "test", destination);
        Envelope envelope = message.envelope();
        Object copy = node.codec().decode(message, event.getClass());
        node.published().add(new Published(copy, envelope.destination()));
        if (!Destinations.matches(envelope.destination(), List.of(node.id()))) {
            return new Verdict(envelope.id(), 200, true, 0, List.of());
        }
        ApplicationEvents.publishLocally(node.context(), copy);
        boolean heard = new Listeners(node.context()).existFor(copy.getClass());
        Verdict.Node answer = new Verdict.Node(node.id(), heard ? Outcome.APPLIED : Outcome.UNSUPPORTED, List.of());
        return new Verdict(envelope.id(), heard ? 200 : 409, true, 1, List.of(answer));
    }

    /** What has been published, oldest first, as a receiver would read it. */
    public List<Published> published() {
        return List.copyOf(node.published());
    }

    /** Forgets what has been published, for tests that share a context. */
    public void reset() {
        node.published().clear();
    }

    /** An event with its destination, completed as the bus does: {@code orders} becomes {@code orders:**} */
    public record Published(Object event, String destination) {}

    private record Node(ConfigurableApplicationContext context, EventCodec codec, List<Published> published) {

        String id() {
            return context.getEnvironment().getProperty("spring.application.name", "application") + ":0:test";
        }
    }
}
