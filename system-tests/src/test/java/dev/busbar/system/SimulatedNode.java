package dev.busbar.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.checkin.Position;
import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.message.BusJson;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import dev.busbar.harness.Http;
import dev.busbar.harness.Server;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** Speaks the check-in protocol step by step, so that a test decides what a node does and when. */
final class SimulatedNode {

    private final Http server;
    private final String id;
    private final ConfigSet set;
    Position position = Position.START;
    Target target;
    private String digest;
    private String revision;

    SimulatedNode(Http server, String id, ConfigSet set) {
        this.server = server;
        this.id = id;
        this.set = set;
    }

    /** A node that has started and taken its first target. The set is a name, profiles and an optional label. */
    static SimulatedNode started(Server server, String name, String profiles, String label) {
        SimulatedNode node = new SimulatedNode(
                server.anonymous().as(server.secret("node-token")),
                name + ":" + profiles + ":8080:" + UUID.randomUUID(),
                new ConfigSet(name, profiles, label));
        node.take(Outcome.UNCHANGED);
        return node;
    }

    /** Checks in, and returns whether there is a target. */
    boolean hasTarget() {
        Http.Reply reply = post(null, false);
        assertThat(reply.status()).as("%s", reply).isEqualTo(200);
        target = BusJson.MAPPER.readValue(reply.text(), CheckIn.Reply.class).target();
        return target != null;
    }

    /** Waits for a target and reports on it. */
    void take(Outcome outcome) {
        await().pollDelay(Duration.ZERO).until(this::hasTarget);
        position = target.position();
        digest = target.configs().isEmpty() ? "" : target.configs().get(0).digest();
        revision = target.configs().isEmpty() ? null : target.configs().get(0).revision();
        post(new CheckIn.Report(Result.of(outcome), 1, false), false);
    }

    void signOff() {
        post(null, true);
    }

    Http.Reply post(CheckIn.Report report, boolean leaving) {
        CheckIn checkIn = new CheckIn(
                new NodeIdentity(id, List.of(), null),
                List.of(new CheckIn.SeenSet(set, digest)),
                position,
                revision,
                true,
                report,
                leaving);
        return server.post(CheckIn.PATH, BusJson.MAPPER.writeValueAsString(checkIn));
    }

    String id() {
        return id;
    }
}
