package dev.busbar.client.cache;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.AbstractCacheInvoker;

/** The node's caches by name, and for each local one its coherent form. */
final class LocalCaches {

    private static final String JCACHE_WRITER = "org.springframework.cache.jcache.interceptor.CachePutInterceptor";
    private static final int CALLER_DEPTH = 10;

    private final CoherenceProperties settings;
    private final EvictionBuffer peers;
    private final Map<String, CacheManager> managers = new ConcurrentHashMap<>();

    /** Several caches can have one name: in several managers, or one after the other in the same. */
    private final Map<String, Slot[]> slots = new ConcurrentHashMap<>();

    private volatile boolean otherAspects;
    private volatile Consumer<String> onClearForKey = name -> {};

    LocalCaches(CoherenceProperties settings, EvictionBuffer peers) {
        this.settings = settings;
        this.peers = peers;
    }

    void add(String beanName, CacheManager manager) {
        managers.put(beanName, manager);
    }

    /** Sets who gets the name of a cache that was cleared because a key could not be removed alone. */
    void onClearForKey(Consumer<String> listener) {
        onClearForKey = listener;
    }

    /** Notes that annotations are also handled by an aspect that makes no {@link OperationView}. */
    void expectOtherAspects() {
        otherAspects = true;
    }

    /** JSR-107 has an interceptor for writes alone. In any other aspect, a put that follows no miss is a write. */
    private boolean isAnnotatedWrite(boolean followsMiss) {
        String caller = followsMiss ? JCACHE_WRITER : AbstractCacheInvoker.class.getName();
        return otherAspects
                && StackWalker.getInstance()
                        .walk(frames -> frames.limit(CALLER_DEPTH)
                                .anyMatch(frame -> frame.getClassName().equals(caller)));
    }

    /** What the application gets for a cache: a facade if it is kept coherent, or else the cache itself. */
    Cache facade(Cache cache) {
        return Stores.replace(cache, inner -> {
            Forms forms = Facade.attachment(inner) == null ? forms(inner) : null;
            return forms == null ? inner : forms.facade();
        });
    }

    /** The coherent form of a cache or of its facade; none if the cache is shared or excluded. */
    @Nullable
    CoherentCache coherent(Cache cache) {
        if (cache instanceof CoherentCache itself) {
            return itself;
        }
        if (Facade.attachment(cache) instanceof CoherentCache known) {
            return known;
        }
        Forms forms = forms(cache);
        return forms == null ? null : forms.coherent();
    }

    private @Nullable Forms forms(Cache cache) {
        if (!Stores.isOfLocalKind(cache)) {
            return null;
        }
        Slot slot = find(slots.get(cache.getName()), cache);
        return (slot == null ? register(cache) : slot).forms(cache);
    }

    private static @Nullable Slot find(Slot @Nullable [] candidates, Cache cache) {
        if (candidates != null) {
            for (Slot slot : candidates) {
                if (slot.nativeCache.refersTo(cache.getNativeCache())) {
                    return slot;
                }
            }
        }
        return null;
    }

    private synchronized Slot register(Cache cache) {
        Slot[] known = slots.getOrDefault(cache.getName(), new Slot[0]);
        Slot slot = find(known, cache);
        if (slot == null) {
            slot = new Slot(cache);
            slots.put(
                    cache.getName(),
                    Stream.concat(
                                    Arrays.stream(known).filter(other -> !other.nativeCache.refersTo(null)),
                                    Stream.of(slot))
                            .toArray(Slot[]::new));
        }
        return slot;
    }

    /** The coherent caches of this name. */
    List<CoherentCache> named(String name) {
        return Stream.concat(
                        managed(name),
                        Arrays.stream(slots.getOrDefault(name, new Slot[0]))
                                .flatMap(slot -> Stream.ofNullable(slot.cache.get())))
                .flatMap(cache -> Stream.ofNullable(coherent(cache)))
                .distinct()
                .toList();
    }

    /** The caches of this name that are shared or excluded. */
    List<Cache> othersNamed(String name) {
        return managed(name).filter(cache -> coherent(cache) == null).distinct().toList();
    }

    /** Asking a manager for a cache that it does not have can create one. */
    private Stream<Cache> managed(String name) {
        return managers.values().stream()
                .filter(manager -> manager.getCacheNames().contains(name))
                .flatMap(manager -> Stream.ofNullable(manager.getCache(name)))
                .map(Stores::undecorated);
    }

    Set<String> names() {
        Set<String> names = new HashSet<>(slots.keySet());
        managers.values().forEach(manager -> names.addAll(manager.getCacheNames()));
        return names;
    }

    private record Forms(CoherentCache coherent, Cache facade) {}

    /** One cache. It keeps nothing alive that its manager has let go of, except softly. */
    private final class Slot {

        private final Reference<Object> nativeCache;
        private final @Nullable LoadGuard guard;
        private volatile Reference<Cache> cache;
        private volatile Reference<@Nullable Forms> forms = new SoftReference<>(null);

        Slot(Cache cache) {
            this.nativeCache = new WeakReference<>(cache.getNativeCache());
            this.cache = new WeakReference<>(cache);
            this.guard = settings.covers(cache.getName()) && !Stores.isShared(cache.getNativeCache())
                    ? new LoadGuard(Stores.of(cache).hasEntries())
                    : null;
        }

        @Nullable
        Forms forms(Cache current) {
            Forms known = forms.get();
            if (known != null || guard == null) {
                return known;
            }
            CoherentCache coherent = new CoherentCache(
                    current, guard, peers, LocalCaches.this::isAnnotatedWrite, name -> onClearForKey.accept(name));
            Forms made = new Forms(coherent, Facades.of(current, coherent));
            cache = new WeakReference<>(current);
            forms = new SoftReference<>(made);
            return made;
        }
    }
}
