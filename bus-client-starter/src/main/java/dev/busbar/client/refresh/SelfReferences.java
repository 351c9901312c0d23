package dev.busbar.client.refresh;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Final fields that refer back into their own object: a view of one of its collections, or a lambda over its fields.
 * Copied, these would still look at the original, so the constructor has to make them anew.
 */
final class SelfReferences {

    private SelfReferences() {}

    /** Whether the object has such a field, and a constructor that is sure to make it. */
    static boolean existIn(Object bean) {
        for (Field field : Shape.of(bean.getClass()).fields()) {
            if (Modifier.isFinal(field.getModifiers()) && refersBack(ReflectionUtils.getField(field, bean))) {
                var constructors = bean.getClass().getDeclaredConstructors();
                return constructors.length == 1 && constructors[0].getParameterCount() == 0;
            }
        }
        return false;
    }

    /** Keeps what the constructor put in a field if a view may depend on it, and gives it the content. Returns whether it did. */
    static boolean keep(Field field, Object constructed, @Nullable Object content) {
        Object made = Modifier.isFinal(field.getModifiers()) ? ReflectionUtils.getField(field, constructed) : null;
        if (refersBack(made)) {
            return true;
        }
        if (content == null
                || !(made instanceof Map || made instanceof Collection)
                || made.getClass() != content.getClass()) {
            return false;
        }
        if (!made.equals(content)) {
            Transplant.refill(made, content);
        }
        return true;
    }

    private static boolean refersBack(@Nullable Object value) {
        if (value == null) {
            return false;
        }
        Class<?> type = value.getClass();
        return type.isHidden()
                ? type.getDeclaredFields().length > 0
                : type.getName().startsWith("java.util.Collections$Unmodifiable");
    }
}
