package dev.busbar.client.refresh;

import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.util.function.SingletonSupplier;

/** One {@code @ConfigurationProperties} object: how to bind it afresh, and what it was last bound to. */
final class PropertiesBean implements Live<Object> {

    /**
     * The outcome of one binding.
     *
     * @param bound the state after binding, if it can be captured
     * @param ready the state after the init callbacks too
     * @param value what {@link Live} hands out
     */
    record State(@Nullable Snapshot bound, @Nullable Snapshot ready, Supplier<Object> value) {

        static State of(Object value) {
            return new State(null, null, () -> value);
        }

        static State of(Snapshot bound, Snapshot ready) {
            return new State(bound, ready, SingletonSupplier.of(ready::copy));
        }
    }

    private final String name;
    private final Bindable<Object> target;
    private final @Nullable Object instance;
    private final @Nullable Snapshot pristine;
    private final Set<String> reads;
    private final Predicate<Object> owned;
    private final ReadTracker tracker;
    private final String prefix;
    private volatile State state;
    private volatile @Nullable Preview preview;

    /**
     * Creates the record of a bean.
     *
     * @param instance the singleton, if there is one
     * @param pristine its state before binding; null if it is made by its constructor, or cannot be copied
     * @param reads the uniform names that its {@code @Value}s and init callbacks read
     * @param owned tells its nested objects from its collaborators
     */
    PropertiesBean(
            String name,
            Bindable<Object> target,
            @Nullable Object instance,
            @Nullable Snapshot pristine,
            Set<String> reads,
            Predicate<Object> owned,
            State state,
            ReadTracker tracker) {
        this.name = name;
        this.target = target;
        this.instance = instance;
        this.pristine = pristine;
        this.reads = reads;
        this.owned = owned;
        this.state = state;
        this.tracker = tracker;
        this.prefix = Keys.uniform(CandidateBinder.annotationOf(target).prefix());
    }

    @Override
    public Object get() {
        tracker.usedPrefix(prefix);
        Preview next = preview;
        return (next != null && next.thread().equals(Thread.currentThread()) ? next.state() : state)
                .value()
                .get();
    }

    String name() {
        return name;
    }

    /** The prefix, as a uniform name. */
    String prefix() {
        return prefix;
    }

    Set<String> reads() {
        return reads;
    }

    Predicate<Object> owned() {
        return owned;
    }

    @Nullable
    Object instance() {
        return instance;
    }

    State state() {
        return state;
    }

    /** Something new to bind to, or null if only running the bean's {@code @Bean} method again would give that. */
    @Nullable
    Bindable<Object> freshTarget() {
        if (pristine == null) {
            return target.getValue() == null ? target : null;
        }
        return target.withExistingValue(pristine.copy());
    }

    /** Shows the state to the beans that this thread rebuilds, and to everyone once the attempt commits. */
    void propose(State next, Attempt attempt) {
        preview = new Preview(next, Thread.currentThread());
        attempt.onRollback(() -> preview = null);
        attempt.onCommit(() -> {
            state = next;
            preview = null;
        });
    }

    private record Preview(State state, Thread thread) {}
}
