package dev.busbar.client.cache;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.cglib.core.SpringNamingPolicy;
import org.springframework.cglib.proxy.Callback;
import org.springframework.cglib.proxy.CallbackFilter;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.cglib.proxy.MethodInterceptor;
import org.springframework.cglib.proxy.MethodProxy;
import org.springframework.cglib.proxy.NoOp;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Builds an object of the same class as another, which overrides some methods and forwards the rest. Casts and
 * injection by concrete type then keep working. Spring's own proxies would not do: they have no fields, and the getters
 * of Spring's caches are final.
 */
final class Facade {

    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

    private static final int FORWARD = 0;
    private static final int INHERIT = 1;

    private final Object target;
    private final List<Signature> overridden = new ArrayList<>();
    private final List<Callback> callbacks = new ArrayList<>();

    /** @param attachment what {@link #attachment} finds in the facade */
    Facade(Object target, Object attachment) {
        this.target = target;
        callbacks.add(FORWARD, new Forward(target, attachment));
        callbacks.add(INHERIT, NoOp.INSTANCE);
    }

    static @Nullable Object attachment(Object candidate) {
        return candidate instanceof Factory facade && facade.getCallback(FORWARD) instanceof Forward forward
                ? forward.attachment()
                : null;
    }

    Facade override(String name, List<Class<?>> parameters, MethodInterceptor body) {
        overridden.add(new Signature(name, parameters));
        callbacks.add(body);
        return this;
    }

    /** Builds a facade of the target's class or, if that is final, of its superclass. */
    Object build() {
        Class<?> own = ClassUtils.getUserClass(target);
        Class<?> type = Modifier.isFinal(own.getModifiers()) ? own.getSuperclass() : own;
        Enhancer enhancer = new Enhancer() {
            @Override
            @SuppressWarnings("rawtypes")
            protected void filterConstructors(Class superclass, List constructors) {
                // Private ones will do, because none is called.
            }
        };
        enhancer.setSuperclass(type);
        enhancer.setNamingPolicy(SpringNamingPolicy.INSTANCE);
        enhancer.setCallbackFilter(new Filter(List.copyOf(overridden)));
        enhancer.setCallbackTypes(callbacks.stream()
                .map(callback -> callback instanceof NoOp ? NoOp.class : MethodInterceptor.class)
                .toArray(Class<?>[]::new));
        Class<?> subclass = enhancer.createClass();
        Factory facade = (Factory) OBJENESIS.newInstance(subclass);
        facade.setCallbacks(callbacks.toArray(Callback[]::new));
        ReflectionUtils.doWithFields(
                type,
                field -> {
                    ReflectionUtils.makeAccessible(field);
                    field.set(facade, field.get(target));
                },
                field -> !Modifier.isStatic(field.getModifiers()));
        return facade;
    }

    private record Signature(String name, List<Class<?>> parameters) {}

    /** Equal filters share one generated class. */
    private record Filter(List<Signature> overridden) implements CallbackFilter {

        @Override
        public int accept(Method method) {
            if (method.getDeclaringClass() == Object.class) {
                return INHERIT;
            }
            int index = overridden.indexOf(new Signature(method.getName(), List.of(method.getParameterTypes())));
            return index < 0 ? FORWARD : INHERIT + 1 + index;
        }
    }

    private record Forward(Object target, Object attachment) implements MethodInterceptor {

        @Override
        public @Nullable Object intercept(Object facade, Method method, Object[] args, MethodProxy proxy)
                throws Throwable {
            return AopUtils.invokeJoinpointUsingReflection(target, method, args);
        }
    }
}
