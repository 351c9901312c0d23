package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.AutowireCandidateResolver;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.context.ConfigurableApplicationContext;

/** Supplies a {@link Live} wherever one is asked for, and leaves every other decision to the resolver before it. */
final class LiveResolver implements AutowireCandidateResolver {

    private final AutowireCandidateResolver delegate;
    private final ConfigurableApplicationContext context;
    private final PropertiesBeans beans;
    private final ReadTracker tracker;
    private final CandidateBinder binder;

    LiveResolver(
            AutowireCandidateResolver delegate,
            ConfigurableApplicationContext context,
            PropertiesBeans beans,
            ReadTracker tracker,
            CandidateBinder binder) {
        this.delegate = delegate;
        this.context = context;
        this.beans = beans;
        this.tracker = tracker;
        this.binder = binder;
    }

    @Override
    public @Nullable Object getSuggestedValue(DependencyDescriptor descriptor) {
        if (descriptor.getDependencyType() != Live.class
                || context.getBeanNamesForType(descriptor.getResolvableType()).length > 0) {
            return delegate.getSuggestedValue(descriptor);
        }
        Class<?> type = descriptor.getResolvableType().getGeneric().toClass();
        PropertiesBean bean = singletonOf(type);
        return bean != null ? bean : withoutBean(type);
    }

    private @Nullable PropertiesBean singletonOf(Class<?> type) {
        // A constructor-bound bean never changes, and its class says all there is to know.
        if (Arrays.stream(context.getBeanNamesForType(type)).allMatch(this::isConstructorBound)) {
            return null;
        }
        return beans.get(context.getBeanFactory().resolveNamedBean(type).getBeanName());
    }

    private boolean isConstructorBound(String name) {
        return context.containsBeanDefinition(name)
                && PropertiesBeans.isConstructorBound(context.getBeanFactory().getBeanDefinition(name));
    }

    /** The name under which a type that is followed without a bean is tracked. */
    static String nameFor(Class<?> type) {
        return "Live<" + type.getName() + ">";
    }

    private PropertiesBean withoutBean(Class<?> type) {
        String name = nameFor(type);
        Bindable<Object> target = CandidateBinder.targetFor(type);
        if (target == null) {
            throw new IllegalStateException("Cannot inject " + name
                    + ": annotate the type, or its @Bean method, with @ConfigurationProperties");
        }
        PropertiesBean known = beans.get(name);
        if (known != null) {
            return known;
        }
        int epoch = beans.epoch();
        CandidateBinder.Binding binding = binder.bind(target, Config.of(context.getEnvironment()));
        if (binding.value() == null) {
            throw new IllegalStateException("Cannot bind " + name + ": " + binding.problems());
        }
        synchronized (this) {
            if (beans.get(name) == null) {
                beans.add(
                        new PropertiesBean(
                                name,
                                target,
                                null,
                                null,
                                Set.of(),
                                nested -> true,
                                PropertiesBean.State.of(binding.value()),
                                tracker),
                        epoch);
            }
            return requireNonNull(beans.get(name));
        }
    }

    @Override
    public boolean isAutowireCandidate(BeanDefinitionHolder holder, DependencyDescriptor descriptor) {
        return delegate.isAutowireCandidate(holder, descriptor);
    }

    @Override
    public boolean isRequired(DependencyDescriptor descriptor) {
        return delegate.isRequired(descriptor);
    }

    @Override
    public boolean hasQualifier(DependencyDescriptor descriptor) {
        return delegate.hasQualifier(descriptor);
    }

    @Override
    public @Nullable String getSuggestedName(DependencyDescriptor descriptor) {
        return delegate.getSuggestedName(descriptor);
    }

    @Override
    public @Nullable Object getLazyResolutionProxyIfNecessary(
            DependencyDescriptor descriptor, @Nullable String beanName) {
        return delegate.getLazyResolutionProxyIfNecessary(descriptor, beanName);
    }

    @Override
    public @Nullable Class<?> getLazyResolutionProxyClass(DependencyDescriptor descriptor, @Nullable String beanName) {
        return delegate.getLazyResolutionProxyClass(descriptor, beanName);
    }

    @Override
    public AutowireCandidateResolver cloneIfNecessary() {
        return delegate.cloneIfNecessary();
    }
}
