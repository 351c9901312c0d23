package dev.busbar.client.events;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.bus.transport.Topic;
import java.util.concurrent.TimeUnit;

/** Sends the node's answers. They leave on their own thread, so that a slow broker holds up no work. */
public class Receipts {

    private final BusTransport bus;
    private final String self;
    private final Lane lane = new Lane("busbar-answers");

    Receipts(BusTransport bus, String self) {
        this.bus = bus;
        this.self = self;
    }

    /** Tells the server what came of a message, in a message of the given type. */
    public void send(String type, Delivery answered, Result result) {
        Envelope event = answered.envelope();
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - answered.arrivedAt());
        Receipt receipt = new Receipt(event.id(), self, result, null, millis);
        later(() -> bus.send(Topic.RECEIPTS, BusMessage.of(Envelope.of(type, self, event.origin()), receipt)));
    }

    void later(Runnable answer) {
        lane.run(0, answer);
    }

    void close() throws InterruptedException {
        lane.close();
    }
}
