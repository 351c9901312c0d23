package dev.busbar.server.fleet;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.message.BusJson;
import dev.busbar.bus.message.Envelope;
import dev.busbar.server.caches.Watermarks;
import dev.busbar.server.config.ConfigCatalog;
import dev.busbar.server.config.ConfigSets;
import dev.busbar.server.http.JsonBodies;
import dev.busbar.server.security.Caller;
import dev.busbar.server.settings.BusbarProperties;
import dev.busbar.server.settings.ServerPaths;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Where nodes check in. */
@RestController
class CheckInController {

    private static final int MAX_BYTES = 8 * 1024 * 1024;
    private static final int MAX_SETS = 50;
    private static final long MAX_EPOCH = Integer.MAX_VALUE;

    private final Fleet fleet;
    private final ConfigCatalog catalog;
    private final Watermarks watermarks;
    private final Counter handledEvents;
    private final Duration interval;

    CheckInController(
            Fleet fleet,
            ConfigCatalog catalog,
            Watermarks watermarks,
            MeterRegistry meters,
            BusbarProperties settings) {
        this.watermarks = watermarks;
        this.handledEvents = Counter.builder("busbar.events.handled")
                .description("Events that nodes handled without sending a receipt")
                .register(meters);
        this.fleet = fleet;
        this.catalog = catalog;
        this.interval = settings.checkInInterval();
    }

    /** A node knows only the address at which it reads config, and that includes the prefix. */
    @PostMapping({CheckIn.PATH, ServerPaths.CONFIG_PREFIX + CheckIn.PATH})
    void checkIn(HttpServletRequest request, HttpServletResponse response) throws IOException {
        CheckIn checkIn = JsonBodies.read(request, CheckIn.class, MAX_BYTES);
        validate(checkIn);
        List<ConfigSet> sets = Node.unknown(checkIn).sets();
        Node known = fleet.nodes().get(checkIn.node().id());
        // The sets on record count too, or a limited token could speak for another application's node.
        authorize(sets);
        if (known == null || !known.sets().equals(sets)) {
            authorize(known == null ? List.of() : known.sets());
            sets.forEach(catalog::prepare);
        }
        CacheReply caches = checkIn.caches() == null
                ? null
                : watermarks.exchange(Caller.current().orElseThrow(), checkIn.node(), checkIn.caches());
        handledEvents.increment((double) Math.max(0, checkIn.handledEvents()));
        byte[] reply = BusJson.MAPPER.writeValueAsBytes(
                new CheckIn.Reply(interval.toMillis(), fleet.checkIn(checkIn), caches));
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.setContentLength(reply.length);
        response.getOutputStream().write(reply);
    }

    private static void validate(CheckIn checkIn) {
        List<String> ids = Stream.concat(Stream.of(checkIn.node().id()), checkIn.node().aliases().stream())
                .toList();
        if (checkIn.sets().isEmpty()
                || checkIn.sets().size() > MAX_SETS
                || ids.size() > MAX_SETS
                || ids.stream().anyMatch(id -> id.isBlank() || id.length() > Envelope.MAX_FIELD_LENGTH)
                || checkIn.position().epoch() > MAX_EPOCH) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST,
                    "A check-in needs from 1 to " + MAX_SETS + " sets and ids, ids of at most "
                            + Envelope.MAX_FIELD_LENGTH + " characters, and an epoch of at most " + MAX_EPOCH);
        }
    }

    private static void authorize(List<ConfigSet> sets) {
        Caller caller = Caller.current().orElseThrow();
        for (ConfigSet set : sets) {
            if (!caller.mayRead(ConfigSets.checked(set))) {
                throw new ResponseStatusException(HttpStatus.FORBIDDEN, "This token may not report for " + set);
            }
        }
    }
}
