package dev.busbar.client.refresh;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.springframework.aop.SpringProxy;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.env.PropertyResolver;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

/**
 * What a snapshot needs to know about a class.
 *
 * @param fields every instance field, accessible
 * @param copyable whether those fields are all of its state
 * @param mutable whether a binder fills an instance in, as opposed to making a new one
 */
record Shape(List<Field> fields, boolean copyable, boolean mutable) {

    private static final Shape OPAQUE = new Shape(List.of(), false, false);
    private static final Map<Class<?>, Shape> SHAPES = new ConcurrentReferenceHashMap<>();
    private static final List<Class<?>> SERVICES = List.of(
            PropertyResolver.class,
            BeanFactory.class,
            ResourceLoader.class,
            ConversionService.class,
            SpringProxy.class,
            AutoCloseable.class,
            Executor.class);
    private static final List<String> LOGGERS =
            List.of("org.slf4j.", "ch.qos.logback.", "org.apache.commons.logging.", "org.apache.logging.");

    static Shape of(Class<?> type) {
        return isJdk(type) ? OPAQUE : SHAPES.computeIfAbsent(type, Shape::inspect);
    }

    static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    }

    private static Shape inspect(Class<?> type) {
        try {
            return inspectFields(type);
        } catch (LinkageError optionalLibraryMissing) {
            return OPAQUE;
        }
    }

    private static Shape inspectFields(Class<?> type) {
        if (type.isRecord() || type.isHidden()) {
            return OPAQUE;
        }
        List<Field> fields = new ArrayList<>();
        for (Class<?> level = type; level != null && level != Object.class; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())) {
                    continue;
                }
                if (isJdk(level) || !field.trySetAccessible()) {
                    return OPAQUE;
                }
                fields.add(field);
            }
        }
        return new Shape(List.copyOf(fields), true, !fields.isEmpty() && !isService(type) && isFilledIn(type, fields));
    }

    private static boolean isService(Class<?> type) {
        for (Class<?> service : SERVICES) {
            if (service.isAssignableFrom(type)) {
                return true;
            }
        }
        for (String logger : LOGGERS) {
            if (type.getName().startsWith(logger)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isFilledIn(Class<?> type, List<Field> fields) {
        for (var constructor : type.getDeclaredConstructors()) {
            if (constructor.getParameterCount() == 0 && !Modifier.isPrivate(constructor.getModifiers())) {
                return true;
            }
        }
        for (Method method : ReflectionUtils.getAllDeclaredMethods(type)) {
            if (method.getName().startsWith("set")
                    && method.getParameterCount() == 1
                    && !Modifier.isPrivate(method.getModifiers())) {
                return true;
            }
        }
        // With neither, a binder can still add to a collection that a getter hands out.
        return fields.stream()
                        .map(Field::getType)
                        .anyMatch(held -> Map.class.isAssignableFrom(held) || Collection.class.isAssignableFrom(held))
                && ClassUtils.getMethod(type, "equals", Object.class).getDeclaringClass() == Object.class;
    }
}
