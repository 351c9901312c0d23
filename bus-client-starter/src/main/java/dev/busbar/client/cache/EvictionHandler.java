package dev.busbar.client.cache;

import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.message.Eviction;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.client.events.BusHandler;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.cache.Cache;

/** Carries out an operator's eviction in every cache of that name, shared and excluded ones too. */
class EvictionHandler implements BusHandler {

    private static final Pattern CONSTANT = Pattern.compile("[A-Z][A-Z0-9_]*");

    private final LocalCaches caches;
    private final Repairs repairs;

    EvictionHandler(LocalCaches caches, Repairs repairs) {
        this.caches = caches;
        this.repairs = repairs;
    }

    @Override
    public String type() {
        return Eviction.TYPE;
    }

    @Override
    public Result handle(Delivery delivery) {
        Eviction eviction = delivery.message().payload(Eviction.class);
        List<CoherentCache> coherent = caches.named(eviction.cache());
        List<Cache> others = caches.othersNamed(eviction.cache());
        coherent.forEach(cache -> evict(eviction, cache));
        repairs.done(Watermark.ofEvent(delivery.envelope().id(), eviction.cache()));
        others.forEach(cache -> evict(eviction, cache));

        if (coherent.isEmpty() && others.isEmpty()) {
            return Result.of(Outcome.UNSUPPORTED, Problem.of("the node has no cache of this name"));
        }
        return eviction.prefix() == null || others.stream().allMatch(Stores::isOfLocalKind)
                ? Result.of(Outcome.APPLIED)
                : Result.of(Outcome.FAILED, Problem.of("the cache cannot list its keys, which a prefix needs"));
    }

    private static void evict(Eviction eviction, CoherentCache cache) {
        if (eviction.coversWholeCache()) {
            cache.discard(null);
        }
        readings(eviction).forEach(cache::discard);
        searched(eviction).ifPresent(cache::discardAll);
    }

    private static void evict(Eviction eviction, Cache cache) {
        if (Stores.isOfLocalKind(cache)) {
            Store store = Stores.of(cache);
            if (eviction.coversWholeCache()) {
                store.clear();
            }
            readings(eviction).forEach(store::remove);
            searched(eviction)
                    .ifPresent(matches -> store.keys().filter(matches).toList().forEach(store::remove));
        } else if (eviction.coversWholeCache()) {
            cache.invalidate();
        } else {
            readings(eviction).forEach(cache::evictIfPresent);
        }
    }

    private static Stream<Object> readings(Eviction eviction) {
        return eviction.keys().stream().flatMap(text -> KeyCodec.readings(text).stream());
    }

    /** Keys with the prefix, and enum constants, can be found only by going through the cache. */
    private static Optional<Predicate<Object>> searched(Eviction eviction) {
        String prefix = eviction.prefix();
        Set<String> constants =
                eviction.keys().stream().filter(CONSTANT.asMatchPredicate()).collect(Collectors.toSet());
        if (prefix == null && constants.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(key -> {
            String text = KeyCodec.plainText(key);
            return text != null && (constants.contains(text) || (prefix != null && text.startsWith(prefix)));
        });
    }
}
