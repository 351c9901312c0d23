package dev.busbar.client;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import java.util.List;

/**
 * What became of an event.
 *
 * @param status as the server's API gives it: 200; 409 if a node failed or none handles the event; 504 if a node is
 *     silent; 404 if the destination matches no node
 * @param complete whether every expected node has answered
 */
public record Verdict(String id, int status, boolean complete, int expected, List<Node> nodes) {

    public Verdict {
        nodes = List.copyOf(nodes);
    }

    public boolean succeeded() {
        return status == 200;
    }

    public long count(Outcome outcome) {
        return nodes.stream().filter(node -> node.outcome() == outcome).count();
    }

    /** One node's part in the verdict. */
    public record Node(String id, Outcome outcome, List<Problem> problems) {}
}
