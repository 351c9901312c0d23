package dev.busbar.client.checkin;

import dev.busbar.bus.checkin.VerdictRequest;
import dev.busbar.client.Verdict;
import dev.busbar.client.events.VerdictSource;
import dev.busbar.client.imports.ServerAddress;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Asks the server about the node's own events. */
final class ServerVerdicts implements VerdictSource {

    private final @Nullable ServerClient client;

    ServerVerdicts(@Nullable ServerAddress server) {
        this.client = server == null ? null : new ServerClient(server);
    }

    @Override
    public String expect(VerdictRequest request) throws IOException {
        return client().call(VerdictRequest.PATH, request, VerdictRequest.Reply.class)
                .id();
    }

    @Override
    public Verdict await(String event, Duration wait) throws IOException {
        return client().call(
                        VerdictRequest.PATH + "/" + event + "?wait=" + wait.toMillis() + "ms", null, Verdict.class);
    }

    private ServerClient client() throws IOException {
        if (client == null) {
            throw new IOException("No config server is known");
        }
        return client;
    }
}
