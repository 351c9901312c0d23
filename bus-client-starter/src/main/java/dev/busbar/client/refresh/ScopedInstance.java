package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectFactory;

/** One instance of a refresh-scoped bean: what it read when it was created, and the calls that are running on it. */
final class ScopedInstance {

    private static final int CLOSED = Integer.MIN_VALUE;

    private final Set<String> names = new HashSet<>();
    private final Set<String> beans = new HashSet<>();
    private final AtomicInteger calls = new AtomicInteger();
    private volatile @Nullable Object bean;
    private volatile @Nullable Runnable destroyer;

    void create(String name, ObjectFactory<?> factory, ReadTracker tracker) {
        bean = tracker.record(name, names, beans, factory);
    }

    Object bean() {
        return requireNonNull(bean);
    }

    /** The uniform names that it read. */
    Set<String> names() {
        return names;
    }

    /** The other refresh-scoped beans that it called. */
    Set<String> beans() {
        return beans;
    }

    void onDestroy(Runnable callback) {
        destroyer = callback;
    }

    /** Starts a call; false if the instance is closed. */
    boolean enter() {
        return calls.getAndUpdate(count -> count == CLOSED ? count : count + 1) != CLOSED;
    }

    boolean isIdle() {
        return calls.get() <= 0;
    }

    void leave() {
        calls.getAndUpdate(count -> count == CLOSED ? count : count - 1);
    }

    /** Closes the instance unless a call or other work is running on it, and returns whether it is closed. */
    boolean closeUnless(BooleanSupplier busy) {
        // In this order: a call that is still running may be about to start such work.
        if (calls.get() == 0 && !busy.getAsBoolean() && calls.compareAndSet(0, CLOSED)) {
            destroy();
        }
        return calls.get() == CLOSED;
    }

    void close() {
        if (calls.getAndSet(CLOSED) != CLOSED) {
            destroy();
        }
    }

    private void destroy() {
        Runnable callback = destroyer;
        if (callback != null) {
            callback.run();
        }
    }
}
