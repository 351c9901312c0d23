package dev.busbar.server.commands;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.checkin.VerdictRequest;
import dev.busbar.bus.message.Envelope;
import dev.busbar.server.http.JsonBodies;
import dev.busbar.server.security.Caller;
import dev.busbar.server.settings.ServerPaths;
import dev.busbar.server.verdict.EventReplies;
import dev.busbar.server.verdict.Verdict;
import dev.busbar.server.verdict.Verdicts;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Verdicts on the events that nodes publish themselves. A token is told only about those that it announced. */
@RestController
@RequestMapping({VerdictRequest.PATH, ServerPaths.CONFIG_PREFIX + VerdictRequest.PATH})
class NodeVerdicts {

    private static final int MAX_BYTES = 16 * 1024;

    private final Audience audience;
    private final Verdicts verdicts;

    NodeVerdicts(Audience audience, Verdicts verdicts) {
        this.audience = audience;
        this.verdicts = verdicts;
    }

    @PostMapping
    VerdictRequest.Reply expect(HttpServletRequest request) throws IOException {
        Envelope event = Commands.announcedEvent(JsonBodies.read(request, VerdictRequest.class, MAX_BYTES));
        Caller caller = Caller.current().orElseThrow();
        String application = NodeIdentity.applicationOf(event.origin());
        if (!caller.mayActAs(application)) {
            throw new ResponseStatusException(HttpStatus.FORBIDDEN, "This token may not act as " + application);
        }
        audience.expect(event, caller.name());
        return new VerdictRequest.Reply(event.id());
    }

    @GetMapping("/{id}")
    CompletableFuture<Verdict> verdict(@PathVariable String id, HttpServletRequest request) {
        String caller = Caller.current().orElseThrow().name();
        return verdicts.await(id, EventReplies.requestedWait(request).orElse(Duration.ZERO))
                .thenApply(verdict -> {
                    if (!caller.equals(verdict.actor())) {
                        throw Verdicts.unknownEvent();
                    }
                    return verdict;
                });
    }
}
