package dev.busbar.benchmark;

import dev.busbar.harness.Stack;
import java.util.List;

/** A server and its clients. */
enum Contender {
    STOCK,
    /** Stock without a fetch for each read, and without acks. */
    TUNED,
    BUSBAR;

    String nodeClassPath() {
        return this == BUSBAR ? Stack.CURRENT.starterNode() : Stack.CURRENT.stockNode();
    }

    List<String> settings() {
        return this == TUNED
                ? List.of("--spring.cloud.config.server.git.refresh-rate=3600", "--spring.cloud.bus.ack.enabled=false")
                : List.of();
    }
}
