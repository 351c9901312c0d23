package dev.busbar.server.verdict;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.transport.Participant;
import dev.busbar.server.ledger.Ledger;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Records events and answers, and tells whoever waits when the last expected node has answered. */
@Component
public class Verdicts {

    /** The longest that a caller may wait. */
    public static final Duration MAX_WAIT = Duration.ofMinutes(5);

    private final EventLog log;
    private final Ledger ledger;
    private final Participant self;
    private final MeterRegistry meters;
    private final Cache<String, Awaited> awaited = Caffeine.newBuilder()
            .expireAfterWrite(MAX_WAIT.multipliedBy(2))
            .executor(Runnable::run)
            .build();

    Verdicts(EventLog log, Ledger ledger, Participant self, MeterRegistry meters) {
        this.self = self;
        this.log = log;
        this.ledger = ledger;
        this.meters = meters;
    }

    /** Names the nodes that must answer. It has to be called before any of them can learn of the event. */
    public void expect(String event, Collection<String> nodes, Route route) {
        nodes.forEach(node -> log.expect(event, node, route));
        if (!nodes.isEmpty()) {
            Set<String> silent = ConcurrentHashMap.newKeySet(nodes.size());
            silent.addAll(nodes);
            awaited.put(event, new Awaited(silent, route, new CompletableFuture<>()));
        }
    }

    public void record(Event event) {
        if (event.actor() != null || !ledger.isBusy()) {
            log.add(event, event.actor() != null && event.envelope().origin().equals(self.id()));
        }
    }

    public void record(Receipt receipt, Route route) {
        Awaited event = awaited.getIfPresent(receipt.event());
        if (event != null || route == Route.CHECK_IN || !ledger.isBusy()) {
            log.answer(receipt, route);
        }
        meters.counter("busbar.receipts", "outcome", receipt.result().outcome().label())
                .increment();
        if (event != null && event.route() == route) {
            strike(receipt.event(), event, receipt.node());
        }
    }

    /** Stops expecting a node that has signed off. */
    public void excuse(String node) {
        awaited.asMap().forEach((id, event) -> {
            if (event.silent().contains(node)) {
                log.excuse(id, node);
                strike(id, event, node);
            }
        });
    }

    private void strike(String id, Awaited event, String node) {
        if (event.silent().remove(node) && event.silent().isEmpty()) {
            awaited.invalidate(id);
            event.done().complete(true);
        }
    }

    /** The verdict once every expected node has answered, or as it stands when the time is up. Unknown ids give a 404. */
    public CompletableFuture<Verdict> await(String id, Duration wait) {
        Awaited event = awaited.getIfPresent(id);
        CompletableFuture<Boolean> done = event == null
                ? CompletableFuture.completedFuture(true)
                : event.done().copy().completeOnTimeout(false, wait.toMillis(), TimeUnit.MILLISECONDS);
        return done.thenCompose(complete -> ledger.flush())
                .thenApply(stored -> log.verdict(id).orElseThrow(Verdicts::unknownEvent));
    }

    public static ResponseStatusException unknownEvent() {
        return new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no event with this id");
    }

    private record Awaited(Set<String> silent, Route route, CompletableFuture<Boolean> done) {}
}
