package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.CollectionFactory;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The state of a properties object at one moment: its fields, and those of the objects and collections nested in it.
 * Snapshots are equal when the states are, and one can be turned into an independent copy without running a
 * constructor or a {@code @Bean} method again. A part that is not itself a snapshot is a value, shared by reference.
 */
final class Snapshot {

    /** What the parts are. */
    enum Kind {
        /** The value of each field. */
        FIELDS,
        /** Keys and values, alternating. */
        MAP,
        COLLECTION,
        ARRAY,
        /** The content of an {@code AtomicReference} or its kin. */
        ATOMIC,
        /** The text of a value whose {@code equals} is missing, or asks DNS. */
        TEXT,
        /** How many levels up the object is that this one refers back to. */
        CYCLE
    }

    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();
    private static final int MAX_DEPTH = 24;

    private final Kind kind;
    private final Object model;
    private final @Nullable Object[] parts;

    private Snapshot(Kind kind, Object model, @Nullable Object[] parts) {
        this.kind = kind;
        this.model = model;
        this.parts = parts;
    }

    /**
     * Takes a snapshot, or returns null if the object's state is out of reach.
     *
     * @param owned accepts the nested objects that belong to the root; any other is kept by reference
     */
    static @Nullable Snapshot of(Object root, Predicate<Object> owned) {
        Kind kind = kindOf(root);
        if (kind == null && Shape.of(root.getClass()).copyable()) {
            kind = Kind.FIELDS;
        }
        return kind == null ? null : new Taker(owned).take(root, kind);
    }

    Kind kind() {
        return kind;
    }

    Class<?> type() {
        return model.getClass();
    }

    @Nullable
    Object part(int index) {
        return parts[index];
    }

    /** A map's parts by key. */
    Map<@Nullable Object, @Nullable Object> entries() {
        Map<@Nullable Object, @Nullable Object> entries = new HashMap<>(parts.length);
        for (int i = 0; i < parts.length; i += 2) {
            entries.put(parts[i], parts[i + 1]);
        }
        return entries;
    }

    /** The state of the same root now. Objects that it has gained since are kept by reference. */
    Snapshot retake(Object root) {
        Set<Object> known = Identity.newSet();
        collectModels(known);
        Snapshot now = new Taker(known::contains).take(root, kind);
        return equals(now) ? this : now;
    }

    private void collectModels(Set<Object> models) {
        if (models.add(model)) {
            for (Object part : parts) {
                if (part instanceof Snapshot nested) {
                    nested.collectModels(models);
                }
            }
        }
    }

    Object copy() {
        return copy(new IdentityHashMap<>(), new ArrayList<>());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Snapshot that
                && kind == that.kind
                && (kind != Kind.FIELDS || type() == that.type())
                && Arrays.equals(parts, that.parts);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(parts);
    }

    private static @Nullable Kind kindOf(Object value) {
        Class<?> type = value.getClass();
        if (value instanceof String || value instanceof Boolean) {
            return null;
        } else if (value instanceof Map || value instanceof Collection) {
            // A plain stand-in will do for the JDK's own maps, lists and sets. Anything else has to make its like.
            boolean plain =
                    Shape.isJdk(type) && (value instanceof Map || value instanceof List || value instanceof Set);
            if (!plain && !ClassUtils.hasConstructor(type)) {
                return null;
            }
            return value instanceof Map ? Kind.MAP : Kind.COLLECTION;
        } else if (type.isArray()) {
            return Kind.ARRAY;
        } else if (type == AtomicReference.class
                || type == AtomicInteger.class
                || type == AtomicLong.class
                || type == AtomicBoolean.class) {
            return Kind.ATOMIC;
        } else if (value instanceof URL || value instanceof Pattern) {
            return Kind.TEXT;
        }
        return Shape.of(type).mutable() ? Kind.FIELDS : null;
    }

    private Object copy(IdentityHashMap<Snapshot, Object> copies, List<Object> path) {
        if (kind == Kind.CYCLE) {
            return path.get(path.size() - (Integer) model);
        }
        Object copy = copies.get(this);
        if (copy == null) {
            copy = blank();
            copies.put(this, copy);
            path.add(copy);
            @Nullable Object[] values = parts.clone();
            for (int i = 0; i < values.length; i++) {
                if (values[i] instanceof Snapshot nested) {
                    values[i] = nested.copy(copies, path);
                }
            }
            path.remove(path.size() - 1);
            fill(copy, values);
        }
        return copy;
    }

    private boolean isSelfReferring() {
        return SelfReferences.existIn(model);
    }

    private Object blank() {
        boolean plain = !(model instanceof SortedMap || model instanceof SortedSet);
        return switch (kind) {
            case FIELDS -> isSelfReferring() ? BeanUtils.instantiateClass(type()) : OBJENESIS.newInstance(type());
            case MAP ->
                plain && ClassUtils.hasConstructor(type())
                        ? BeanUtils.instantiateClass(type())
                        : CollectionFactory.createApproximateMap(model, parts.length);
            case COLLECTION ->
                plain && ClassUtils.hasConstructor(type())
                        ? BeanUtils.instantiateClass(type())
                        : CollectionFactory.createApproximateCollection(model, parts.length);
            case ARRAY -> Array.newInstance(type().getComponentType(), parts.length);
            case ATOMIC -> BeanUtils.instantiateClass(type());
            case TEXT, CYCLE -> model;
        };
    }

    @SuppressWarnings("unchecked")
    private void fill(Object copy, @Nullable Object[] values) {
        if (kind == Kind.COLLECTION) {
            ((Collection<?>) copy).clear();
            Collections.addAll((Collection<@Nullable Object>) copy, values);
        } else if (kind == Kind.MAP) {
            for (int i = 0; i < values.length; i += 2) {
                ((Map<@Nullable Object, @Nullable Object>) copy).put(values[i], values[i + 1]);
            }
        } else if (kind == Kind.ARRAY) {
            for (int i = 0; i < values.length; i++) {
                Array.set(copy, i, values[i]);
            }
        } else if (kind == Kind.FIELDS) {
            List<Field> fields = Shape.of(type()).fields();
            boolean constructed = isSelfReferring();
            for (int i = 0; i < values.length; i++) {
                if (!constructed || !SelfReferences.keep(fields.get(i), copy, values[i])) {
                    ReflectionUtils.setField(fields.get(i), copy, values[i]);
                }
            }
        } else if (kind == Kind.ATOMIC) {
            ReflectionUtils.invokeMethod(
                    requireNonNull(BeanUtils.findMethodWithMinimalParameters(type(), "set")), copy, values);
        }
    }

    /** One walk over an object graph. */
    private static final class Taker {

        private final Predicate<Object> owned;
        private final IdentityHashMap<Object, Snapshot> taken = new IdentityHashMap<>();
        private final List<Object> path = new ArrayList<>();

        Taker(Predicate<Object> owned) {
            this.owned = owned;
        }

        Snapshot take(Object value, Kind kind) {
            @Nullable Object[] parts = partsOf(value, kind);
            path.add(value);
            int step = kind == Kind.MAP ? 2 : 1;
            for (int i = step - 1; i < parts.length; i += step) {
                parts[i] = nested(parts[i]);
            }
            path.remove(path.size() - 1);
            Snapshot snapshot = new Snapshot(kind, value, parts);
            taken.put(value, snapshot);
            return snapshot;
        }

        private @Nullable Object nested(@Nullable Object value) {
            Kind kind = value == null ? null : kindOf(value);
            if (value == null || kind == null) {
                return value;
            }
            for (int up = 1; up <= path.size(); up++) {
                if (Identity.same(path.get(path.size() - up), value)) {
                    return new Snapshot(Kind.CYCLE, up, new Object[] {up});
                }
            }
            if (path.size() >= MAX_DEPTH || !owned.test(value)) {
                return value;
            }
            Snapshot known = taken.get(value);
            try {
                return known != null ? known : take(value, kind);
            } catch (ConcurrentModificationException | UnsupportedOperationException notPlainData) {
                return value;
            }
        }

        private static @Nullable Object[] partsOf(Object value, Kind kind) {
            List<@Nullable Object> parts = new ArrayList<>();
            switch (kind) {
                case FIELDS -> {
                    for (Field field : Shape.of(value.getClass()).fields()) {
                        parts.add(ReflectionUtils.getField(field, value));
                    }
                }
                case MAP -> {
                    for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                        parts.add(entry.getKey());
                        parts.add(entry.getValue());
                    }
                }
                case COLLECTION -> parts.addAll((Collection<?>) value);
                case ARRAY -> Collections.addAll(parts, ObjectUtils.toObjectArray(value));
                case ATOMIC ->
                    parts.add(ReflectionUtils.invokeMethod(ClassUtils.getMethod(value.getClass(), "get"), value));
                case TEXT, CYCLE -> parts.add(value.toString());
            }
            return parts.toArray();
        }
    }
}
