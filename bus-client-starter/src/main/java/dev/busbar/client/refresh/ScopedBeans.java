package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;

/**
 * Holds the instances of refresh-scoped beans.
 *
 * <p>Callers never wait for a refresh. The refreshing thread builds replacements in a {@link Stage} that only it can
 * see, while every other thread goes on using the old instances; a commit then swaps the map entries, and the old
 * instances drain. A bean that is first created during a refresh may have seen half of it, so the stage looks at such
 * beans again when it ends, and a creation that outlasts the stage starts over.
 */
final class ScopedBeans {

    private static final ThreadLocal<@Nullable ScopedInstance> creating = new ThreadLocal<>();

    private final Map<String, ScopedInstance> live = new ConcurrentHashMap<>();
    private final Map<String, ReentrantLock> locks = new ConcurrentHashMap<>();
    private final Map<String, Exception> errors = new ConcurrentHashMap<>();
    private final Map<String, List<WeakReference<Object>>> former = new ConcurrentHashMap<>();

    private final AtomicInteger epoch = new AtomicInteger();
    private final BeanFactory beanFactory;
    private final ReadTracker tracker;
    private final Drain drain;
    private volatile @Nullable Stage stage;

    ScopedBeans(BeanFactory beanFactory, ReadTracker tracker, Drain drain) {
        this.beanFactory = beanFactory;
        this.tracker = tracker;
        this.drain = drain;
    }

    static boolean isScoped(BeanDefinition definition) {
        return RefreshAutoConfiguration.REFRESH_SCOPE_NAME.equals(definition.getScope());
    }

    Map<String, ScopedInstance> live() {
        return Collections.unmodifiableMap(live);
    }

    /** The beans that have no instance because creating one failed. */
    Map<String, Exception> errors() {
        return errors;
    }

    Object get(String name, ObjectFactory<?> factory) {
        tracker.usedBean(name);
        ScopedInstance instance = visible(name);
        if (instance == null) {
            Stage own = stageFor(name);
            instance = own != null ? own.add(name, create(name, factory)) : createLive(name, factory);
        }
        return instance.bean();
    }

    /** Starts a call on the current instance, which stays open until the caller leaves it. */
    ScopedInstance enter(String name) {
        while (true) {
            ScopedInstance instance = visible(name);
            if (instance == null) {
                beanFactory.getBean(name);
            } else if (instance.enter()) {
                return instance;
            }
        }
    }

    void onDestroy(Runnable callback) {
        ScopedInstance instance = creating.get();
        if (instance != null) {
            instance.onDestroy(callback);
        }
    }

    /** Forgets the instance without closing it. */
    @Nullable
    Object remove(String name) {
        ScopedInstance instance = live.remove(name);
        return instance == null ? null : instance.bean();
    }

    /** A replaced instance of the bean on which this thread has a transaction open. */
    @Nullable
    Object inTransaction(String name) {
        for (WeakReference<Object> reference : former.getOrDefault(name, List.of())) {
            Object bean = reference.get();
            if (bean != null && Pools.inTransaction().contains(bean)) {
                return bean;
            }
        }
        return null;
    }

    void destroy() {
        close(live.keySet());
        drain.finish();
        errors.clear();
    }

    Stage openStage() {
        synchronized (epoch) {
            epoch.incrementAndGet();
            Stage opened = new Stage();
            stage = opened;
            return opened;
        }
    }

    private @Nullable ScopedInstance visible(String name) {
        Stage own = stageFor(name);
        return (own != null ? own.built : live).get(name);
    }

    private @Nullable Stage stageFor(String name) {
        Stage open = stage;
        return open != null && open.thread.equals(Thread.currentThread()) && open.stale.contains(name) ? open : null;
    }

    private ScopedInstance create(String name, ObjectFactory<?> factory) {
        ScopedInstance outer = creating.get();
        ScopedInstance instance = new ScopedInstance();
        creating.set(instance);
        try {
            instance.create(name, factory, tracker);
            return instance;
        } finally {
            creating.set(outer);
        }
    }

    private ScopedInstance createLive(String name, ObjectFactory<?> factory) {
        ReentrantLock lock = lockOf(name);
        lock.lock();
        try {
            ScopedInstance instance = live.get(name);
            while (instance == null) {
                int startedAt = epoch.get();
                instance = create(name, factory);
                if (!publish(name, instance, startedAt)) {
                    drain.retire(name, instance, () -> {});
                    instance = null;
                }
            }
            errors.remove(name);
            return instance;
        } catch (RuntimeException e) {
            // A fault during a refresh rejects the change, and must not mark the node as unhealthy.
            if (stage == null) {
                errors.put(name, e);
            }
            throw e;
        } finally {
            lock.unlock();
        }
    }

    private boolean publish(String name, ScopedInstance instance, int startedAt) {
        synchronized (epoch) {
            if (epoch.get() != startedAt) {
                return false;
            }
            live.put(name, instance);
            Stage open = stage;
            if (open != null) {
                open.born.put(name, Thread.currentThread());
            }
            return true;
        }
    }

    /** Closes the beans, and lets nobody create their successors until all are closed. */
    private void close(Set<String> names) {
        List<String> sorted = names.stream().sorted().toList();
        sorted.forEach(name -> lockOf(name).lock());
        try {
            for (String name : sorted) {
                ScopedInstance instance = live.get(name);
                if (instance != null) {
                    remember(name, instance);
                    live.remove(name);
                    drain.close(name, instance);
                }
            }
        } finally {
            sorted.forEach(name -> lockOf(name).unlock());
        }
    }

    private void remember(String name, ScopedInstance instance) {
        List<WeakReference<Object>> references = former.computeIfAbsent(name, key -> new CopyOnWriteArrayList<>());
        references.removeIf(reference -> reference.refersTo(null));
        references.add(new WeakReference<>(instance.bean()));
    }

    private ReentrantLock lockOf(String name) {
        return locks.computeIfAbsent(name, key -> new ReentrantLock());
    }

    /** The replacements that one refresh is building. */
    final class Stage {

        private final Thread thread = Thread.currentThread();
        private final Set<String> stale = new HashSet<>();
        private final Map<String, ScopedInstance> built = new LinkedHashMap<>();
        private final Map<String, Thread> born = new ConcurrentHashMap<>();
        private final Set<String> closed = new HashSet<>();

        /** From now on, this thread gets a new instance when it asks for one of these beans. */
        void replace(Set<String> names) {
            stale.addAll(names);
        }

        /** Closes beans that cannot exist twice. Their successors go live as soon as they are created. */
        void closeFirst(Set<String> names) {
            stale.removeAll(names);
            closed.addAll(names);
            close(names);
        }

        /** The instance that this thread sees. */
        ScopedInstance build(String name) {
            beanFactory.getBean(name);
            return requireNonNull(visible(name));
        }

        /** Makes the replacements live. */
        void commit(Predicate<String> affected) {
            Map<String, ScopedInstance> replaced = new LinkedHashMap<>();
            built.forEach((name, instance) -> {
                ScopedInstance old = live.get(name);
                if (old != null) {
                    remember(name, old);
                    replaced.put(name, old);
                }
                live.put(name, instance);
            });
            end();
            errors.clear();
            retire(replaced);
            born.entrySet().removeIf(entry -> entry.getValue().equals(thread) || closed.contains(entry.getKey()));
            born.keySet().removeIf(name -> built.containsKey(name) || !affected.test(name));
            renew(born.keySet());
        }

        /** Discards the replacements. The old config must be back by now. */
        void abandon(Predicate<String> affected) {
            end();
            retire(built);
            born.keySet().stream().filter(affected).forEach(closed::add);
            renew(closed);
        }

        private ScopedInstance add(String name, ScopedInstance instance) {
            built.put(name, instance);
            return instance;
        }

        private void end() {
            synchronized (epoch) {
                epoch.incrementAndGet();
                stage = null;
            }
        }

        /** Last built first, so that a bean closes before those that it uses. */
        private void retire(Map<String, ScopedInstance> instances) {
            List<String> names = new ArrayList<>(instances.keySet());
            Collections.reverse(names);
            names.forEach(
                    name -> drain.retire(name, requireNonNull(instances.get(name)), () -> restoreRegistrations(name)));
        }
    }

    /**
     * Two instances have overlapped, and closing one can undo what the other registered under the same name. A bean that
     * pairs an init with a destroy callback is therefore made once more, with nothing beside it.
     */
    private void restoreRegistrations(String name) {
        ScopedInstance survivor = live.get(name);
        if (survivor == null) {
            return;
        }
        Pools.reattach(survivor.bean());
        if (Callbacks.arePaired(AopProxyUtils.ultimateTargetClass(survivor.bean()))) {
            drain.whenIdle(name, survivor, () -> {
                if (survivor.equals(live.get(name))) {
                    renew(Set.of(name));
                }
            });
        }
    }

    private void renew(Set<String> names) {
        close(names);
        for (String name : names) {
            try {
                beanFactory.getBean(name);
            } catch (BeansException e) {
                errors.put(name, e);
            }
        }
    }
}
