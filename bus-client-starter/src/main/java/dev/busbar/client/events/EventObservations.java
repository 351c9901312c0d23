package dev.busbar.client.events;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;

/** Observes the publishing and the handling of events, and so lets a tracer carry its context in message headers. */
final class EventObservations {

    private final Supplier<ObservationRegistry> registry;

    EventObservations(ApplicationContext context) {
        this.registry = SingletonSupplier.of(() ->
                context.getBeanProvider(ObservationRegistry.class).getIfUnique(() -> ObservationRegistry.NOOP))::obtain;
    }

    void publish(BusMessage message, Consumer<BusMessage> send) {
        Map<String, String> headers = new HashMap<>();
        SenderContext<Map<String, String>> context =
                new SenderContext<>((carrier, name, value) -> headers.put(name, value), Kind.PRODUCER);
        context.setCarrier(headers);
        observation("publish", message, context).observe(() -> send.accept(message.withHeaders(headers)));
    }

    /** Only for a type that the application knows, since the type becomes a tag. */
    void handle(BusMessage message, Runnable listeners) {
        ReceiverContext<Map<String, String>> context = new ReceiverContext<>(Map::get, Kind.CONSUMER);
        context.setCarrier(message.headers());
        observation("handle", message, context).observe(listeners);
    }

    private Observation observation(String step, BusMessage message, Observation.Context context) {
        Envelope envelope = message.envelope();
        return Observation.createNotStarted("busbar.event." + step, () -> context, registry.get())
                .contextualName(envelope.type() + " " + step)
                .lowCardinalityKeyValue("type", envelope.type())
                .highCardinalityKeyValue("messaging.message.id", envelope.id());
    }
}
