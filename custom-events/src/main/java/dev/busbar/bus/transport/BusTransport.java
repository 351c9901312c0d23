package dev.busbar.bus.transport;

import dev.busbar.bus.message.BusMessage;
import java.time.Duration;
import java.util.function.Consumer;

/** Sends messages to the bus and hands over those that arrive. */
public interface BusTransport {

    /**
     * Hands a message to the broker's client.
     *
     * @throws BusUnavailableException if it could not be sent
     */
    void send(Topic topic, BusMessage message, Wish... wishes);

    /** Adds a receiver. It is called on the binder's thread, in the order of arrival, and so must not take long. */
    void subscribe(Consumer<Delivery> receiver);

    /** Adds a listener for when the connection is back after a break in which messages may have been lost. */
    void onReconnect(Runnable listener);

    /** Waits until a message has made the trip through the broker, which proves that later ones will arrive. */
    boolean awaitListening(Duration timeout);
}
