package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.EnvironmentCapable;
import org.springframework.core.env.PropertyResolver;

/** Works out which refresh-scoped beans a change reaches, directly or through other beans. */
final class Dependencies {

    /** An expression that is more than a placeholder, as it is or split into a list. */
    private static final Pattern BEAN_IN_EXPRESSION =
            Pattern.compile("#\\{(?!\\s*'?\\$\\{[^}]*}'?\\s*(\\.split\\('[^']*'\\))?\\s*})");

    private final Map<List<Object>, InjectionPoints> points = new HashMap<>();
    private final Map<String, Lookups> lookups = new HashMap<>();
    private final ConfigurableListableBeanFactory beanFactory;
    private final ScopedBeans scope;

    Dependencies(ConfigurableListableBeanFactory beanFactory, ScopedBeans scope) {
        this.beanFactory = beanFactory;
        this.scope = scope;
    }

    InjectionPoints pointsOf(String name) {
        ScopedInstance instance = scope.live().get(name);
        Class<?> type = instance != null
                ? AopProxyUtils.ultimateTargetClass(instance.bean())
                : requireNonNullElse(beanFactory.getType(name, false), Object.class);
        return points.computeIfAbsent(
                List.of(name, type), key -> InjectionPoints.of(beanFactory.getMergedBeanDefinition(name), type));
    }

    /** The live instances that a fresh start might build differently, by name. */
    Set<String> stale(Attempt attempt) {
        Set<String> changed = new HashSet<>();
        attempt.changedBeans().forEach(name -> spread(name, changed));
        Set<String> stale = new TreeSet<>();
        Set<String> forced = new HashSet<>();
        Change change = attempt.change();
        int known;
        do {
            known = stale.size();
            scope.live().forEach((name, instance) -> {
                if (change.forcesRebuild(name)) {
                    forced.add(name);
                } else if (!stale.contains(name) && isStale(name, instance, change, changed)) {
                    stale.add(name);
                    spread(name, changed);
                }
            });
        } while (stale.size() > known);
        stale.addAll(forced);
        return stale;
    }

    /** The uniform names that a bean reads itself, or through the properties beans that it is given. */
    Set<String> namesBehind(String name, @Nullable ScopedInstance instance, PropertiesBeans properties) {
        Set<String> names = new HashSet<>(instance == null ? Set.of() : instance.names());
        for (String dependency : beanFactory.getDependenciesForBean(name)) {
            PropertiesBean bean = properties.get(dependency);
            if (bean != null) {
                names.add(bean.prefix());
            }
        }
        return names;
    }

    private boolean isStale(String name, ScopedInstance instance, Change change, Set<String> changed) {
        if (Eureka.owns(instance)) {
            return change.reaches(Eureka.PREFIX);
        }
        if (changed.contains(name)
                || change.reachesAny(instance.names())
                || !Collections.disjoint(instance.beans(), changed)) {
            return true;
        }
        Lookups later = lookups.computeIfAbsent(name, this::findLookups);
        return (later.anyKey() && !change.keys().isEmpty())
                || (later.anyBean() && !changed.isEmpty())
                || !Collections.disjoint(later.beans(), changed);
    }

    private void spread(String name, Set<String> changed) {
        if (changed.add(name)) {
            if (ScopedProxyUtils.isScopedTarget(name)) {
                spread(ScopedProxyUtils.getOriginalBeanName(name), changed);
            }
            for (String dependent : beanFactory.getDependentBeans(name)) {
                spread(dependent, changed);
            }
        }
    }

    private Lookups findLookups(String name) {
        boolean anyKey = keepsEnvironment(name, new HashSet<>());
        // An expression can name any bean.
        boolean anyBean = pointsOf(name).values().stream()
                .anyMatch(
                        point -> BEAN_IN_EXPRESSION.matcher(point.expression()).find());
        Set<String> beans = new HashSet<>();
        for (DependencyDescriptor point : pointsOf(name).others()) {
            Class<?> type = point.getDependencyType();
            anyBean |= BeanFactory.class.isAssignableFrom(type);
            if (ObjectFactory.class.isAssignableFrom(type) || type.getName().equals("jakarta.inject.Provider")) {
                Collections.addAll(
                        beans,
                        beanFactory.getBeanNamesForType(
                                point.getResolvableType().getGeneric(), true, false));
            }
        }
        return new Lookups(anyKey, anyBean, beans);
    }

    /**
     * What a bean reads while it is created is known. One that keeps the means to read more, itself or in one of the
     * application's beans that it uses, may cache anything.
     */
    private boolean keepsEnvironment(String name, Set<String> visited) {
        boolean itself = pointsOf(name).others().stream()
                .filter(point -> point.getField() != null)
                .map(DependencyDescriptor::getDependencyType)
                .anyMatch(type -> PropertyResolver.class.isAssignableFrom(type)
                        || EnvironmentCapable.class.isAssignableFrom(type));
        return itself
                || Arrays.stream(beanFactory.getDependenciesForBean(name))
                        .filter(other -> visited.add(other) && isApplicationService(other))
                        .anyMatch(other -> keepsEnvironment(other, visited));
    }

    /** The configuration class that makes a bean counts as its dependency, but the bean does not call it. */
    private boolean isApplicationService(String name) {
        Class<?> type = beanFactory.containsBeanDefinition(name) ? beanFactory.getType(name, false) : null;
        return type != null
                && !type.getName().startsWith("org.springframework.")
                && !AnnotatedElementUtils.hasAnnotation(type, Configuration.class);
    }

    /** What a bean can look up without the container knowing. */
    private record Lookups(boolean anyKey, boolean anyBean, Set<String> beans) {}
}
