package dev.busbar.client.refresh;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

/**
 * The places through which a bean can receive something.
 *
 * @param values those annotated with {@code @Value}
 * @param others every other field, and the parameters of its constructors or its {@code @Bean} method
 */
record InjectionPoints(List<ValuePoint> values, List<DependencyDescriptor> others) {

    private static final Map<Class<?>, InjectionPoints> MEMBERS = new ConcurrentReferenceHashMap<>();

    /** One {@code @Value}. */
    record ValuePoint(String expression, DependencyDescriptor target) {}

    static InjectionPoints of(BeanDefinition definition, Class<?> type) {
        InjectionPoints members = membersOf(type);
        InjectionPoints all = new InjectionPoints(new ArrayList<>(members.values), new ArrayList<>(members.others));
        Method factory = definition instanceof RootBeanDefinition root ? root.getResolvedFactoryMethod() : null;
        if (factory != null) {
            all.addParameters(factory);
        } else {
            for (Constructor<?> constructor : ClassUtils.getUserClass(type).getDeclaredConstructors()) {
                all.addParameters(constructor);
            }
        }
        return all;
    }

    /** The fields and the injected methods of a class. */
    static InjectionPoints membersOf(Class<?> type) {
        return MEMBERS.computeIfAbsent(ClassUtils.getUserClass(type), InjectionPoints::inspect);
    }

    private static InjectionPoints inspect(Class<?> type) {
        InjectionPoints points = new InjectionPoints(new ArrayList<>(), new ArrayList<>());
        ReflectionUtils.doWithFields(
                type,
                field -> points.add(
                        new DependencyDescriptor(field, true),
                        MergedAnnotations.from(field).get(Value.class)),
                field -> !Modifier.isStatic(field.getModifiers()) && !Shape.isJdk(field.getDeclaringClass()));
        ReflectionUtils.doWithMethods(
                type,
                points::addParameters,
                method -> method.getParameterCount() > 0
                        && !method.isBridge()
                        && !Modifier.isStatic(method.getModifiers())
                        && (method.isAnnotationPresent(Value.class) || method.isAnnotationPresent(Autowired.class))
                        && !method.isAnnotationPresent(Bean.class));
        return points;
    }

    private void addParameters(Executable executable) {
        for (int i = 0; i < executable.getParameterCount(); i++) {
            MethodParameter parameter = MethodParameter.forExecutable(executable, i);
            MergedAnnotation<Value> own =
                    MergedAnnotations.from(parameter.getParameterAnnotations()).get(Value.class);
            add(
                    new DependencyDescriptor(parameter, true),
                    own.isPresent() ? own : MergedAnnotations.from(executable).get(Value.class));
        }
    }

    private void add(DependencyDescriptor target, MergedAnnotation<Value> value) {
        if (value.isPresent()) {
            values.add(new ValuePoint(value.getString("value"), target));
        } else {
            others.add(target);
        }
    }
}
