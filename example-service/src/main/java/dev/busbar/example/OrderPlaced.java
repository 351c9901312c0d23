package dev.busbar.example;

import dev.busbar.client.BusEvent;

/** An event that is a plain record. */
@BusEvent("OrderPlaced")
record OrderPlaced(long product, int quantity) {}
