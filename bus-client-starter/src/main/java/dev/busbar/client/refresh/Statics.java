package dev.busbar.client.refresh;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Static fields that a properties bean's setters fill. Binding a copy writes to them too, so a rejection puts them back. */
final class Statics {

    private static final Map<Class<?>, List<Field>> FIELDS = new ConcurrentReferenceHashMap<>();

    private Statics() {}

    /** Notes the present values, and returns the step that restores them. */
    static Runnable keep(Class<?> type) {
        Map<Field, @Nullable Object> values = new HashMap<>();
        FIELDS.computeIfAbsent(type, Statics::withSetters)
                .forEach(field -> values.put(field, ReflectionUtils.getField(field, null)));
        return () -> values.forEach((field, value) -> ReflectionUtils.setField(field, null, value));
    }

    private static List<Field> withSetters(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        ReflectionUtils.doWithFields(
                type,
                fields::add,
                field -> Modifier.isStatic(field.getModifiers())
                        && !Modifier.isFinal(field.getModifiers())
                        && ReflectionUtils.findMethod(
                                        type, "set" + StringUtils.capitalize(field.getName()), field.getType())
                                != null
                        && field.trySetAccessible());
        return fields;
    }
}
