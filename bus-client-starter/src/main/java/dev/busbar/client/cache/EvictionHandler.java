package dev.busbar.client.cache;

import dev.busbar.bus.message.Eviction;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.client.events.BusHandler;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** Carries out an eviction in every cache manager that has the cache. */
class EvictionHandler implements BusHandler {

    private final ObjectProvider<CacheManager> managers;

    EvictionHandler(ObjectProvider<CacheManager> managers) {
        this.managers = managers;
    }

    @Override
    public String type() {
        return Eviction.TYPE;
    }

    @Override
    public Result handle(Delivery delivery) {
        Eviction eviction = delivery.message().payload(Eviction.class);
        // Asking a manager for a cache that it does not have can create one.
        List<Cache> caches = managers.stream()
                .filter(manager -> manager.getCacheNames().contains(eviction.cache()))
                .map(manager -> manager.getCache(eviction.cache()))
                .filter(Objects::nonNull)
                .toList();
        if (caches.isEmpty()) {
            return Result.of(Outcome.UNSUPPORTED, Problem.of("the node has no cache of this name"));
        }
        for (Cache cache : caches) {
            if (eviction.keys().isEmpty()) {
                cache.invalidate();
            }
            eviction.keys().stream().flatMap(EvictionHandler::readings).forEach(cache::evictIfPresent);
        }
        return Result.of(Outcome.APPLIED);
    }

    /** An operator types text, and the key may be a number or a UUID. */
    private static Stream<Object> readings(String text) {
        return Stream.<Function<String, Object>>of(same -> same, Integer::valueOf, Long::valueOf, UUID::fromString)
                .flatMap(parser -> {
                    try {
                        return Stream.of(parser.apply(text));
                    } catch (IllegalArgumentException notOfThatType) {
                        return Stream.empty();
                    }
                });
    }
}
