package dev.busbar.client.refresh;

import java.net.BindException;
import java.nio.channels.OverlappingFileLockException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import javax.management.InstanceAlreadyExistsException;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Validates a change for the refresh-scoped beans, and then rebuilds those that it reaches. */
final class Rebuilding {

    private final ScopedBeans scope;
    private final PropertiesBeans properties;

    private final Values values;
    private final Dependencies dependencies;
    private final SingletonSupplier<List<String>> declared;

    Rebuilding(
            ConfigurableListableBeanFactory beanFactory,
            ScopedBeans scope,
            PropertiesBeans properties,
            CandidateBinder binder) {

        this.scope = scope;
        this.properties = properties;

        this.values = new Values(beanFactory, binder);
        this.dependencies = new Dependencies(beanFactory, scope);
        this.declared = SingletonSupplier.of(() -> Arrays.stream(beanFactory.getBeanDefinitionNames())
                .filter(name -> ScopedBeans.isScoped(beanFactory.getBeanDefinition(name)))
                .toList());
    }

    /** Whether any instance read a key of the change. */
    boolean reachedBy(Change change) {
        return scope.live().values().stream().anyMatch(instance -> change.reachesAny(instance.names()));
    }

    /** Validates the change for every bean, including those that nobody has asked for yet. */
    void prepare(Attempt attempt) {
        for (String name : declared.obtain()) {
            ScopedInstance instance = scope.live().get(name);
            if (instance == null || attempt.change().reachesAny(instance.names())) {
                values.check(publicName(name), dependencies.pointsOf(name), attempt);
            }
        }
    }

    /** Opens a stage, in which the swap rebuilds beans after the environment and the properties have changed. */
    void open(Attempt attempt) {
        ScopedBeans.Stage stage = scope.openStage();
        Predicate<String> affected = name -> dependencies.stale(attempt).contains(name);
        attempt.onSwap(() -> rebuild(stage, attempt));
        attempt.onCommit(() -> stage.commit(affected));
        attempt.afterRollback(() -> stage.abandon(affected));
    }

    private void rebuild(ScopedBeans.Stage stage, Attempt attempt) {
        Set<String> stale = dependencies.stale(attempt);
        Map<String, ScopedInstance> old = new HashMap<>(scope.live());
        stage.replace(stale);
        Set<String> eureka = new HashSet<>(stale);
        eureka.removeIf(name -> !Eureka.owns(old.get(name)));
        if (!eureka.isEmpty()) {
            stage.closeFirst(eureka);
            attempt.markEurekaRebuilt();
        }
        for (String name : stale) {
            ScopedInstance before = old.get(name);
            try {
                ScopedInstance after = build(stage, name);
                if (before != null) {
                    Pools.startLike(before.bean(), after.bean());
                }
                attempt.rebuiltBeans().add(name);
            } catch (RuntimeException e) {
                attempt.reject(publicName(name), dependencies.namesBehind(name, before, properties), e);
            }
        }
    }

    private static String publicName(String name) {
        return ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name;
    }

    private static ScopedInstance build(ScopedBeans.Stage stage, String name) {
        try {
            return stage.build(name);
        } catch (BeanCreationException e) {
            if (!e.contains(BindException.class)
                    && !e.contains(OverlappingFileLockException.class)
                    && !e.contains(InstanceAlreadyExistsException.class)) {
                throw e;
            }
            // The old instance may be what holds the port, the file or the MBean's name.
            stage.closeFirst(Set.of(name));
            return stage.build(name);
        }
    }
}
