package dev.busbar.client.events;

import dev.busbar.bus.checkin.Announcement;
import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockAck;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.bus.transport.Wish;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.cloud.bus.event.RefreshRemoteApplicationEvent;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;
import org.springframework.cloud.bus.event.UnknownRemoteApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;

/** Takes each message that arrives to whatever handles it, once, and answers for it afterwards. */
public class Inbox {

    private static final Log log = LogFactory.getLog(Inbox.class);
    private static final int REMEMBERED_IDS = 10_000;

    private final ApplicationEventPublisher application;
    private final Receipts receipts;
    private final NodeIdentity self;
    private final ApplicationEvents events;
    private final StockAcks acks;
    private final NodeTrace trace;
    private final Lane eventLane = new Lane("busbar-events");
    private final LongAdder unanswered = new LongAdder();

    private final Map<String, Route> routes = new HashMap<>();
    private final Map<String, Boolean> handled = Recent.map(REMEMBERED_IDS);

    Inbox(
            ApplicationEventPublisher application,
            BusTransport bus,
            Receipts receipts,
            NodeIdentity self,
            ApplicationEvents events,
            StockAcks acks,
            NodeTrace trace,
            List<BusHandler> handlers) {
        this.application = application;
        this.receipts = receipts;
        this.self = self;
        this.events = events;
        this.acks = acks;
        this.trace = trace;
        handlers.forEach(handler ->
                routes.put(handler.type(), new Route(handler, new Lane("busbar-" + handler.type()))));
        bus.subscribe(this::receive);
    }

    private void receive(Delivery delivery) {
        Envelope envelope = delivery.envelope();
        int size = delivery.message().json().length;
        if (envelope.type().equals(StockTypes.ACK)) {
            if (acks.isTracing() && !isOwn(delivery)) {
                StockAck ack = delivery.message().payload(StockAck.class);
                eventLane.run(size, () -> acks.received(envelope, ack));
            }
            return;
        }
        // The server's refreshes reach a starter node as targets; the stock form is meant for stock clients.
        if (envelope.type().equals(Announcement.TYPE)
                || envelope.type().equals(EvictionBatch.TYPE)
                || (envelope.type().equals(StockTypes.REFRESH) && delivery.fromServer())
                || handled.put(envelope.id(), true) != null) {
            return;
        }
        trace.sent(envelope);
        Route route = routes.get(envelope.type());
        if (route == null) {
            eventLane.run(size, () -> handleEvent(delivery));
        } else if (self.matches(envelope.destination())) {
            route.lane().run(size, () -> answer(delivery, attempt(route.handler(), delivery)));
        }
    }

    private void handleEvent(Delivery delivery) {
        Envelope envelope = delivery.envelope();
        if (acks.isTracing()) {
            acks.sent(envelope, events.typeOf(delivery.message()));
        }
        if (!self.matches(envelope.destination())) {
            return;
        }
        // With Spring's own publisher, the sender's listeners ran when it published.
        Result result = isOwn(delivery) && !delivery.wishes().contains(Wish.ECHO)
                ? Result.of(Outcome.APPLIED)
                : events.handle(delivery);
        if (!envelope.type().equals(StockTypes.REFRESH)) {
            answer(delivery, result);
        }
        if (acks.isWantedBy(delivery)) {
            receipts.later(() -> acknowledge(envelope, events.typeOf(delivery.message())));
        }
    }

    private static Result attempt(BusHandler handler, Delivery delivery) {
        try {
            return handler.handle(delivery);
        } catch (RuntimeException e) {
            log.error("Could not handle " + delivery.envelope(), e);
            return Result.of(Outcome.FAILED, Problem.thrown("Handling it", e));
        }
    }

    private void answer(Delivery delivery, Result result) {
        Envelope event = delivery.envelope();
        trace.answered(event, result);
        if (delivery.wishes().contains(Wish.RECEIPT) || result.outcome() == Outcome.FAILED) {
            receipts.send(Receipt.TYPE, delivery, result);
        } else if (result.outcome() == Outcome.APPLIED) {
            unanswered.increment();
        }
    }

    /** How many events have been handled without a receipt. */
    public long handledWithoutReceipt() {
        return unanswered.sum();
    }

    private void acknowledge(Envelope event, Class<? extends RemoteApplicationEvent> type) {
        if (type != UnknownRemoteApplicationEvent.class) {
            acks.acknowledge(event, type);
        }
    }

    /** Shows a refresh that came as a target in the trace, and to the application as the stock event. */
    public void refreshed(String event, Result result) {
        Envelope envelope = new Envelope(StockTypes.REFRESH, event, "busbar", self.id());
        boolean seenOnBus = handled.put(event, true) != null;
        if (!seenOnBus) {
            trace.sent(envelope);
        }
        trace.answered(envelope, result);
        if (!seenOnBus) {
            eventLane.run(0, () -> {
                application.publishEvent(
                        new RefreshRemoteApplicationEvent(this, envelope.origin(), envelope::destination));
                if (acks.isTracing()) {
                    acks.sent(envelope, RefreshRemoteApplicationEvent.class);
                    receipts.later(() -> acks.acknowledge(envelope, RefreshRemoteApplicationEvent.class));
                }
            });
        }
    }

    private boolean isOwn(Delivery delivery) {
        return self.id().equals(delivery.sender());
    }

    void close() throws InterruptedException {
        eventLane.close();
        for (Route route : routes.values()) {
            route.lane().close();
        }
    }

    private record Route(BusHandler handler, Lane lane) {}
}
