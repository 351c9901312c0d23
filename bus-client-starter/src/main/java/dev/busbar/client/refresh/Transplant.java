package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Moves what differs between two bindings into the live bean. Each field goes from its old value to its finished new
 * one in one write, and a collection is replaced whole, so a reader never sees a default or a half-filled collection.
 * What the two bindings agree on is left alone, which keeps whatever other code has set on the bean since.
 */
final class Transplant {

    private final Consumer<Runnable> undo;

    /** Creates a transplant that hands {@code undo} the reverse of every write. */
    Transplant(Consumer<Runnable> undo) {
        this.undo = undo;
    }

    /** Updates {@code live}, last bound as {@code was}, from {@code fresh}, whose state is {@code now}. */
    void apply(Object live, Snapshot was, Object fresh, Snapshot now) {
        if (now.kind() == Snapshot.Kind.FIELDS) {
            fields(live, was, fresh, now);
        } else {
            // The bean is itself a map or a collection, so there is no field to swap.
            Object before = requireNonNull(Snapshot.of(live, nested -> false)).copy();
            keepLiveEntries(live, was, fresh, now);
            undo.accept(() -> refill(live, before));
            refill(live, fresh);
        }
    }

    private void fields(Object live, Snapshot was, Object fresh, Snapshot now) {
        List<Field> fields = Shape.of(now.type()).fields();
        for (int i = 0; i < fields.size(); i++) {
            if (Objects.equals(was.part(i), now.part(i))) {
                continue;
            }
            Field field = fields.get(i);
            Object held = ReflectionUtils.getField(field, live);
            Object value = ReflectionUtils.getField(field, fresh);
            if (held != null
                    && value != null
                    && was.part(i) instanceof Snapshot before
                    && now.part(i) instanceof Snapshot after) {
                if (after.kind() == Snapshot.Kind.FIELDS
                        && before.type() == after.type()
                        && held.getClass() == after.type()) {
                    // Other beans may hold the nested object, so it keeps its identity.
                    fields(held, before, value, after);
                    continue;
                }
                keepLiveEntries(held, before, value, after);
            }
            undo.accept(() -> ReflectionUtils.setField(field, live, held));
            // The field is rarely volatile: the value must be complete before a reader can reach it.
            VarHandle.releaseFence();
            ReflectionUtils.setField(field, live, value);
        }
    }

    /** Carries over the entries of a live map that config did not change, or never made. */
    @SuppressWarnings("unchecked")
    private static void keepLiveEntries(Object live, Snapshot was, Object fresh, Snapshot now) {
        if (was.kind() != Snapshot.Kind.MAP || now.kind() != Snapshot.Kind.MAP || !(live instanceof Map<?, ?> held)) {
            return;
        }
        var before = was.entries();
        var after = now.entries();
        Map<Object, Object> target = (Map<Object, Object>) fresh;
        if (ClassUtils.hasConstructor(fresh.getClass())) { // The JDK's unmodifiable maps have none.
            held.forEach((key, value) -> {
                if (Objects.equals(before.get(key), after.get(key))) {
                    target.put(key, value);
                }
            });
        }
    }

    @SuppressWarnings("unchecked")
    static void refill(Object live, Object content) {
        if (live instanceof Map<?, ?> map) {
            ((Map<Object, Object>) map).putAll((Map<?, ?>) content);
            map.keySet().retainAll(((Map<?, ?>) content).keySet());
        } else if (live instanceof List<?> list) {
            List<?> items = (List<?>) content;
            for (int i = 0; i < items.size(); i++) {
                if (i < list.size()) {
                    ((List<Object>) list).set(i, items.get(i));
                } else {
                    ((List<Object>) list).add(items.get(i));
                }
            }
            list.subList(items.size(), list.size()).clear();
        } else {
            ((Collection<Object>) live).addAll((Collection<?>) content);
            ((Collection<?>) live).retainAll((Collection<?>) content);
        }
    }
}
