package dev.busbar.client.events;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Destinations;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockAck;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.bus.transport.Topic;
import dev.busbar.bus.transport.Wish;
import java.util.Map;
import org.springframework.cloud.bus.BusProperties;
import org.springframework.cloud.bus.event.AckRemoteApplicationEvent;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;
import org.springframework.cloud.bus.event.SentApplicationEvent;
import org.springframework.cloud.bus.event.UnknownRemoteApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;

/**
 * Spring Cloud Bus's acks and trace events, for those who use them. Acks reach every node, so one is sent only if the
 * publisher is a stock client, or if the publisher or this node traces.
 */
final class StockAcks {

    private static final int REMEMBERED_TYPES = 500;

    private final ApplicationEventPublisher application;
    private final BusTransport bus;
    private final BusProperties settings;
    private final String self;
    /** The class of each recent event. An ack names its class, but a name from the bus is never loaded. */
    private final Map<String, Class<? extends RemoteApplicationEvent>> types = Recent.map(REMEMBERED_TYPES);

    StockAcks(ApplicationEventPublisher application, BusTransport bus, BusProperties settings, String self) {
        this.application = application;
        this.bus = bus;
        this.settings = settings;
        this.self = self;
    }

    boolean isTracing() {
        return settings.getTrace().isEnabled();
    }

    boolean isWantedBy(Delivery delivery) {
        return delivery.sender() == null || delivery.wishes().contains(Wish.ACK) || isTracing();
    }

    void sent(Envelope event, Class<? extends RemoteApplicationEvent> type) {
        types.put(event.id(), type);
        application.publishEvent(new SentApplicationEvent(this, event.origin(), event.destination(), event.id(), type));
    }

    void acknowledge(Envelope event, Class<? extends RemoteApplicationEvent> type) {
        if (settings.getAck().isEnabled()) {
            Envelope ack = Envelope.of(
                    StockTypes.ACK,
                    self,
                    Destinations.complete(settings.getAck().getDestinationService()));
            publish(ack, new StockAck(event.id(), event.destination(), null), type);
            bus.send(Topic.EVENTS, BusMessage.of(ack, new StockAck(event.id(), event.destination(), type.getName())));
        }
    }

    /** Passes another node's ack on to a tracing application. */
    void received(Envelope ack, StockAck fields) {
        publish(ack, fields, types.getOrDefault(fields.ackId(), UnknownRemoteApplicationEvent.class));
    }

    private void publish(Envelope ack, StockAck fields, Class<? extends RemoteApplicationEvent> type) {
        application.publishEvent(new AckRemoteApplicationEvent(
                this, ack.origin(), ack::destination, fields.ackDestinationService(), fields.ackId(), type));
    }
}
