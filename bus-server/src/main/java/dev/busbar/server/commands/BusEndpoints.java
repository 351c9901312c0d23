package dev.busbar.server.commands;

import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.Eviction;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.BusUnavailableException;
import dev.busbar.bus.transport.Topic;
import dev.busbar.bus.transport.Wish;
import dev.busbar.server.caches.Watermarks;
import dev.busbar.server.http.JsonBodies;
import dev.busbar.server.refresh.Refresher;
import dev.busbar.server.security.Caller;
import dev.busbar.server.settings.ServerPaths;
import dev.busbar.server.verdict.EventRecorder;
import dev.busbar.server.verdict.EventReplies;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ObjectNode;

/** {@code busrefresh}, {@code busevict} and {@code busevent}. They are controllers because an actuator operation cannot set a {@code Location}. */
@RestController
@RequestMapping(ServerPaths.ACTUATOR)
class BusEndpoints {

    private final Refresher refresher;
    private final Audience audience;
    private final BusTransport bus;
    private final Watermarks watermarks;
    private final EventRecorder events;
    private final EventReplies replies;

    BusEndpoints(
            Refresher refresher,
            Audience audience,
            BusTransport bus,
            Watermarks watermarks,
            EventRecorder events,
            EventReplies replies) {
        this.refresher = refresher;
        this.audience = audience;
        this.bus = bus;
        this.watermarks = watermarks;
        this.events = events;
        this.replies = replies;
    }

    @PostMapping("/busrefresh/{*path}")
    CompletableFuture<ResponseEntity<?>> refresh(@PathVariable String path, HttpServletRequest request) {
        Optional<Duration> wait = EventReplies.requestedWait(request);
        Target.Mode mode = Commands.force(request) ? Target.Mode.FORCE : Target.Mode.ALL_IMPORTS;
        CompletableFuture<Refresher.Started> refresh = refresher.refresh(
                events.envelope(StockTypes.REFRESH, Commands.destination(path, request)), mode, actor());
        if (wait.isPresent()) {
            return replies.verdict(request, refresh.thenApply(Refresher.Started::event), wait.get());
        }
        return refresh.thenCompose(started -> started.fetchFailure() == null
                ? replies.accepted(request, started.event())
                : CompletableFuture.failedFuture(
                        new ResponseStatusException(HttpStatus.BAD_GATEWAY, started.fetchFailure())));
    }

    @PostMapping("/busevict/{*path}")
    CompletableFuture<ResponseEntity<?>> evict(@PathVariable String path, HttpServletRequest request)
            throws IOException {
        Eviction eviction = Commands.eviction(body(request));
        return publish(events.envelope(Eviction.TYPE, Commands.destination(path, request)), eviction, request);
    }

    @PostMapping("/busevent/{*path}")
    CompletableFuture<ResponseEntity<?>> event(@PathVariable String path, HttpServletRequest request)
            throws IOException {
        Commands.CustomEvent event = Commands.customEvent(body(request));
        return publish(events.envelope(event.type(), Commands.destination(path, request)), event.payload(), request);
    }

    private CompletableFuture<ResponseEntity<?>> publish(
            Envelope envelope, Object payload, HttpServletRequest request) {
        Optional<Duration> wait = EventReplies.requestedWait(request);
        BusMessage message;
        try {
            message = BusMessage.of(envelope, payload);
        } catch (IllegalArgumentException tooLarge) {
            throw new ResponseStatusException(HttpStatus.CONTENT_TOO_LARGE, tooLarge.getMessage());
        }
        audience.expect(envelope, actor());
        if (payload instanceof Eviction eviction) {
            watermarks.requested(envelope, eviction.cache());
        }
        try {
            bus.send(Topic.EVENTS, message, Wish.RECEIPT);
        } catch (BusUnavailableException e) {
            throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, e.getMessage());
        }
        return wait.isPresent()
                ? replies.verdict(request, CompletableFuture.completedFuture(envelope.id()), wait.get())
                : replies.accepted(request, envelope.id());
    }

    private static ObjectNode body(HttpServletRequest request) throws IOException {
        return JsonBodies.read(request, ObjectNode.class, BusMessage.MAX_BYTES);
    }

    private static String actor() {
        return Caller.current().orElseThrow().name();
    }
}
