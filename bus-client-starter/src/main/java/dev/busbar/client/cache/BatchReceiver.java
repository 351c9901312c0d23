package dev.busbar.client.cache;

import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.client.events.Lane;
import dev.busbar.client.events.Receipts;
import dev.busbar.client.events.Recent;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Carries out the evictions of the application's other nodes, and answers each batch with one receipt. */
final class BatchReceiver {

    private static final Log log = LogFactory.getLog(BatchReceiver.class);

    private static final int REMEMBERED_IDS = 10_000;

    /** How many keys are searched for a class that the node has not met, before clearing is the cheaper way. */
    private static final int MAX_SEARCH = 10_000;

    private final LocalCaches caches;
    private final KeyCodec codec;
    private final Membership self;
    private final Repairs repairs;
    private final Clears clears;
    private final Receipts receipts;
    private final Counter received;
    private final Lane lane = new Lane("busbar-cache-receiver");
    private final Map<String, Boolean> seen = Recent.map(REMEMBERED_IDS);

    BatchReceiver(
            LocalCaches caches,
            KeyCodec codec,
            Membership self,
            Repairs repairs,
            Clears clears,
            Receipts receipts,
            MeterRegistry meters) {
        this.caches = caches;
        this.codec = codec;
        this.self = self;
        this.repairs = repairs;
        this.clears = clears;
        this.receipts = receipts;
        this.received = Counter.builder("busbar.cache.evictions.received")
                .description("Evictions of the application's other nodes that this node has dealt with")
                .register(meters);
    }

    void receive(Delivery delivery) {
        Envelope envelope = delivery.envelope();
        if (!envelope.type().equals(EvictionBatch.TYPE)
                || !envelope.destination().equals(self.destination())
                || envelope.origin().equals(self.node())
                || seen.put(envelope.id(), true) != null) {
            return;
        }
        EvictionBatch batch = delivery.message().payload(EvictionBatch.class);
        repairs.arrived(envelope.origin(), batch);
        lane.run(delivery.message().json().length, () -> {
            Result result = apply(envelope.origin(), batch);
            received.increment((double) (batch.through() - batch.after()));
            receipts.send(EvictionBatch.RECEIPT_TYPE, delivery, result);
        });
    }

    private Result apply(String publisher, EvictionBatch batch) {
        try {
            List<CoherentCache> named = caches.named(batch.cache());
            String sealed = batch.sealedKeys();
            Seal seal = self.seal();
            if (sealed == null) {
                named.forEach(cache -> cache.discard(null));
            } else if (!named.isEmpty()) {
                Optional.ofNullable(seal)
                        .flatMap(key -> key.open(sealed, publisher, batch.cache(), batch.through()))
                        .ifPresentOrElse(
                                keys -> named.forEach(cache -> evict(keys, cache)),
                                () -> named.forEach(cache -> clears.clear(cache, Clears.Reason.SEAL)));
            }
            return Result.of(named.isEmpty() ? Outcome.UNCHANGED : Outcome.APPLIED);
        } catch (RuntimeException e) {
            // The exception's text can quote a key.
            Problem problem = Problem.thrown("The cache '" + batch.cache() + "'", e);
            log.warn(problem);
            repairs.clear(batch.cache(), Clears.Reason.KEY);
            return Result.of(Outcome.FAILED, problem);
        }
    }

    private void evict(List<String> keys, CoherentCache cache) {
        try {
            List<String> unknown = evictKnown(keys, cache);
            if (unknown.isEmpty()) {
                return;
            }
            // If no stored key has the class either, then nothing is stored under the evicted key.
            List<Object> stored = cache.settledKeys().limit(MAX_SEARCH).toList();
            stored.forEach(codec::meet);
            if (!evictKnown(unknown, cache).isEmpty() && stored.size() == MAX_SEARCH) {
                clears.clear(cache, Clears.Reason.KEY);
            }
        } catch (RuntimeException doesNotFit) {
            clears.clear(cache, Clears.Reason.KEY);
        }
    }

    /** Returns the keys that name a class which the node has not met. */
    private List<String> evictKnown(List<String> keys, CoherentCache cache) {
        List<String> unknown = new ArrayList<>();
        for (String key : keys) {
            try {
                cache.discard(codec.read(key));
            } catch (KeyCodec.UnknownTypeException e) {
                unknown.add(key);
            }
        }
        return unknown;
    }

    void close() throws InterruptedException {
        lane.close();
    }
}
