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
import org.springframework.cloud.bus.BusBridge;
import org.springframework.cloud.bus.BusProperties;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;
import org.springframework.cloud.bus.event.UnknownRemoteApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.core.JacksonException;

/** The application's side of the bus: it sends the events that the application publishes, and publishes those that arrive. */
final class ApplicationEvents implements BusBridge {

    private static final Log log = LogFactory.getLog(ApplicationEvents.class);

    private final ConfigurableApplicationContext context;
    private final BusTransport bus;

    private final BusProperties settings;
    private final EventCodec codec;
    private final Listeners listeners;
    /** A replica with the same configured bus id would take an arriving event for its own, and send it again. */
    private static final ThreadLocal<RemoteApplicationEvent> ARRIVING = new ThreadLocal<>();

    ApplicationEvents(ConfigurableApplicationContext context, BusTransport bus, BusProperties settings) {
        this.context = context;
        this.bus = bus;
        this.settings = settings;
        this.codec = new EventCodec(context);
        this.listeners = new Listeners(context);
    }

    @Override
    public void send(RemoteApplicationEvent event) {
        if (!event.equals(ARRIVING.get())) {
            bus.send(
                    Topic.EVENTS,
                    codec.encode(event),
                    settings.getTrace().isEnabled() ? new Wish[] {Wish.ACK} : new Wish[0]);
        }
    }

    /** The class of a message's event, for the stock trace events. */
    Class<? extends RemoteApplicationEvent> typeOf(BusMessage message) {
        try {
            RemoteApplicationEvent event = codec.decode(message);
            return event == null ? UnknownRemoteApplicationEvent.class : event.getClass();
        } catch (JacksonException malformed) {
            return UnknownRemoteApplicationEvent.class;
        }
    }

    Result handle(Delivery delivery) {
        RemoteApplicationEvent event;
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
        ARRIVING.set(event);
        try {
            context.publishEvent(event);
        } catch (RuntimeException e) {
            log.error("A listener failed on " + event, e);
            return Result.of(Outcome.FAILED, Problem.thrown("A listener", e));
        } finally {
            ARRIVING.remove();
        }
        return listeners.existFor(event.getClass())
                ? Result.of(Outcome.APPLIED)
                : Result.of(Outcome.UNSUPPORTED, Problem.of("nothing listens for this event"));
    }
}
