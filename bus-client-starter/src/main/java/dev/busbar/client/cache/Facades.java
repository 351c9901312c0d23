package dev.busbar.client.cache;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** The facades that the application gets in place of its caches and cache managers. */
final class Facades {

    private static final Log log = LogFactory.getLog(Facades.class);

    private static final List<Class<?>> NONE = List.of();
    private static final List<Class<?>> KEY = List.of(Object.class);
    private static final List<Class<?>> ENTRY = List.of(Object.class, Object.class);

    private Facades() {}

    /** A cache that cannot be subclassed keeps its coherence and loses its type. */
    static Cache of(Cache target, CoherentCache cache) {
        try {
            return subclass(target, cache);
        } catch (RuntimeException | LinkageError e) {
            log.warn("The cache '" + target.getName() + "' cannot be cast to its class, which cannot be subclassed: "
                    + e.getMessage());
            return cache;
        }
    }

    @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"})
    private static Cache subclass(Cache target, CoherentCache cache) {
        return (Cache) new Facade(target, cache)
                .override("get", KEY, (self, method, args, proxy) -> cache.get(args[0]))
                .override(
                        "get",
                        List.of(Object.class, Class.class),
                        (self, method, args, proxy) -> cache.get(args[0], (Class<?>) args[1]))
                .override(
                        "get",
                        List.of(Object.class, Callable.class),
                        (self, method, args, proxy) -> cache.get(args[0], (Callable<?>) args[1]))
                .override("retrieve", KEY, (self, method, args, proxy) -> cache.retrieve(args[0]))
                .override(
                        "retrieve",
                        List.of(Object.class, Supplier.class),
                        (self, method, args, proxy) ->
                                cache.retrieve(args[0], (Supplier<CompletableFuture<Object>>) args[1]))
                .override("put", ENTRY, (self, method, args, proxy) -> run(() -> cache.put(args[0], args[1])))
                .override("putIfAbsent", ENTRY, (self, method, args, proxy) -> cache.putIfAbsent(args[0], args[1]))
                .override("evict", KEY, (self, method, args, proxy) -> run(() -> cache.evict(args[0])))
                .override("evictIfPresent", KEY, (self, method, args, proxy) -> cache.evictIfPresent(args[0]))
                .override("clear", NONE, (self, method, args, proxy) -> run(cache::clear))
                .override("invalidate", NONE, (self, method, args, proxy) -> cache.invalidate())
                .build();
    }

    static CacheManager of(CacheManager target, LocalCaches caches) {
        ManagedCaches managed = new ManagedCaches(target, caches);
        return (CacheManager) new Facade(target, managed)
                .override("getCache", List.of(String.class), (self, method, args, proxy) -> {
                    ManagedCaches.Entry entry = managed.get((String) args[0]);
                    return entry == null ? null : entry.facade();
                })
                .override("resetCaches", NONE, (self, method, args, proxy) -> {
                    managed.beforeReset();
                    return AopUtils.invokeJoinpointUsingReflection(target, method, args);
                })
                .build();
    }

    /** What a method without a result returns is ignored. */
    private static Object run(Runnable call) {
        call.run();
        return true;
    }
}
