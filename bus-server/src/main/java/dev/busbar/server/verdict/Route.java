package dev.busbar.server.verdict;

/** How a node's answer reaches the server. */
public enum Route {
    /** Over HTTP, with a token. Refreshes are reported this way. */
    CHECK_IN,
    /** As a receipt on the bus. */
    BUS,
    /** As a stock ack, which never stands in for a receipt. */
    STOCK_ACK
}
