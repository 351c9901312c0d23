package dev.busbar.client.events;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.bus.transport.Topic;
import dev.busbar.bus.transport.Wish;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.bus.BusBridge;
import org.springframework.cloud.bus.BusProperties;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;
import org.springframework.cloud.bus.event.UnknownRemoteApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ObjectUtils;
import tools.jackson.core.JacksonException;

/** The application's side of the bus: it sends the events that the application publishes, and publishes those that arrive. */
final class ApplicationEvents implements BusBridge {

    private static final Log log = LogFactory.getLog(ApplicationEvents.class);

    private final ConfigurableApplicationContext context;
    private final BusTransport bus;

    private final BusProperties settings;
    private final EventCodec codec;
    private final Listeners listeners;
    private final EventObservations observations;
    /** A replica with the same configured bus id would take an arriving event for its own, and send it again. */
    private static final ThreadLocal<Object> ARRIVING = new ThreadLocal<>();

    ApplicationEvents(
            ConfigurableApplicationContext context, BusTransport bus, BusProperties settings, EventTypes types) {
        this.observations = new EventObservations(context);
        this.context = context;
        this.bus = bus;
        this.settings = settings;
        this.codec = new EventCodec(context, types);
        this.listeners = new Listeners(context);
    }

    @Override
    public void send(RemoteApplicationEvent event) {
        if (!event.equals(ARRIVING.get())) {
            send(codec.encode(event));
        }
    }

    BusMessage encode(Object event, String origin, @Nullable String destination) {
        return codec.encode(event, origin, destination);
    }

    void send(BusMessage message, Wish... wishes) {
        Wish[] all = settings.getTrace().isEnabled() ? ObjectUtils.addObjectToArray(wishes, Wish.ACK) : wishes;
        observations.publish(message, observed -> bus.send(Topic.EVENTS, observed, all));
    }

    /** The class of a message's event, for the stock trace events. */
    Class<? extends RemoteApplicationEvent> typeOf(BusMessage message) {
        try {
            RemoteApplicationEvent event = codec.decodeStock(message);
            return event == null ? UnknownRemoteApplicationEvent.class : event.getClass();
        } catch (JacksonException malformed) {
            return UnknownRemoteApplicationEvent.class;
        }
    }

    static void publishLocally(ConfigurableApplicationContext context, Object event) {
        ARRIVING.set(event);
        try {
            context.publishEvent(event);
        } finally {
            ARRIVING.remove();
        }
    }

    Result handle(Delivery delivery) {
        Object event;
        try {
            event = codec.decode(delivery.message());
        } catch (JacksonException e) {
            String field = e.getPath().isEmpty() ? null : e.getPath().get(0).getPropertyName();
            return Result.of(
                    Outcome.FAILED,
                    new Problem(field, "the payload does not fit the node's class for this event", null));
        }
        if (event == null) {
            return Result.of(Outcome.UNSUPPORTED, Problem.of("no class is registered for this event"));
        }
        try {
            observations.handle(delivery.message(), () -> publishLocally(context, event));
        } catch (RuntimeException | Error e) {
            log.error("A listener failed on " + delivery.envelope(), e);
            return Result.of(Outcome.FAILED, Problem.thrown("A listener", e));
        }
        return listeners.existFor(event.getClass())
                ? Result.of(Outcome.APPLIED)
                : Result.of(Outcome.UNSUPPORTED, Problem.of("nothing listens for this event"));
    }
}
