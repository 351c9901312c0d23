package dev.busbar.bus.transport;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message as it arrived.
 *
 * @param sender the unique id of the Busbar process that sent it; none if a stock client did
 * @param fromServer whether that process says that it is a server
 * @param arrivedAt from {@link System#nanoTime}
 */
public record Delivery(
        BusMessage message, @Nullable String sender, boolean fromServer, Set<Wish> wishes, long arrivedAt) {

    public Envelope envelope() {
        return message.envelope();
    }
}
