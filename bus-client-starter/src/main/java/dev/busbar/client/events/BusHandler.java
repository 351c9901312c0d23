package dev.busbar.client.events;

import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.Delivery;

/** Handles the bus messages of one type. Each handler has its own thread, so a slow one delays no other. */
public interface BusHandler {

    /** The type of the messages. */
    String type();

    /** Does the work, and returns once it is done. */
    Result handle(Delivery delivery);
}
