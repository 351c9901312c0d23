package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Validates a change on copies of the properties beans that it reaches, and then moves it into the beans. */
final class Rebinding {

    /** These libraries copy their settings into other objects at start-up, and never look at them again. */
    private static final List<String> READ_AT_START =
            List.of("org.springframework.boot.", "org.springframework.cloud.stream.", "org.springframework.cloud.bus.");

    private final ConfigurableListableBeanFactory beanFactory;
    private final Environment environment;
    private final PropertiesBeans beans;
    private final CandidateBinder binder;
    private final Values values;
    private final Callbacks callbacks;

    Rebinding(ConfigurableApplicationContext context, PropertiesBeans beans, CandidateBinder binder) {
        this.beanFactory = context.getBeanFactory();
        this.environment = context.getEnvironment();
        this.beans = beans;
        this.binder = binder;
        this.values = new Values(beanFactory, binder);
        this.callbacks = new Callbacks(beanFactory);
    }

    /** Whether any bean would be rebound for the change. */
    boolean reachedBy(Change change) {
        return beans.all().stream().anyMatch(bean -> reaches(change, bean));
    }

    void prepare(Attempt attempt, Config before) {
        for (PropertiesBean bean : beans.all()) {
            if (reaches(attempt.change(), bean)) {
                guarded(bean, attempt, () -> prepare(bean, attempt, before));
            }
        }
    }

    private static boolean reaches(Change change, PropertiesBean bean) {
        return change.reaches(bean.prefix()) || mustInitialize(change, bean);
    }

    private static boolean mustInitialize(Change change, PropertiesBean bean) {
        return change.reachesAny(bean.reads()) || change.forcesRebind(bean.name());
    }

    private void prepare(PropertiesBean bean, Attempt attempt, Config before) {
        Object live = bean.instance();
        Bindable<Object> target = bean.freshTarget();
        if (target == null) {
            if (live != null) {
                attempt.restart().addAll(attempt.change().keysUnder(Set.of(bean.prefix())));
            }
            return;
        }
        if (target.getValue() != null) {
            // A setter may write to a static field or a collaborator, which the copy shares with the bean.
            attempt.onRollback(Statics.keep(target.getValue().get().getClass()));
            attempt.afterRollback(() -> bindAgain(bean, before));
            values.inject(bean.name(), target.getValue().get(), attempt);
        }
        CandidateBinder.Binding binding = binder.bind(target, attempt.config());
        binding.problems().forEach(attempt::reject);
        Object fresh = binding.value();
        if (fresh == null) {
            return;
        }
        Snapshot bound = target.getValue() == null ? null : Snapshot.of(fresh, bean.owned());
        boolean rebindable = live != null && bound != null && !isNeverRefreshed(bean.name(), live);
        if (live != null && target.getValue() == null && isOnlyFollowed(bean, live)) {
            // Whoever asks for it later gets one made from the new config.
            attempt.onCommit(() -> {
                beans.remove(bean.name());
                ((DefaultListableBeanFactory) beanFactory).destroySingleton(bean.name());
            });
        } else if (live != null && (!rebindable || isReadAtStart(bean, live))) {
            boolean aggregate = fresh instanceof Map || fresh instanceof Collection;
            attempt.restart().addAll(attempt.change().keysUnder(aggregate ? Set.of(bean.prefix()) : binding.names()));
        }
        attempt.onCommit(() -> binder.publish(binding));
        attempt.onSwap(() -> guarded(bean, attempt, () -> {
            if (rebindable) {
                swap(bean, requireNonNull(live), fresh, requireNonNull(bound), attempt);
            } else {
                bean.propose(PropertiesBean.State.of(fresh), attempt);
            }
        }));
    }

    private void swap(PropertiesBean bean, Object live, Object fresh, Snapshot bound, Attempt attempt) {
        PropertiesBean.State was = bean.state();
        if (bound.equals(was.bound()) && !mustInitialize(attempt.change(), bean)) {
            return;
        }
        Transplant transplant = new Transplant(attempt::onRollback);
        Snapshot ready = bound;
        if (callbacks.hasDestroyCallback(live)) {
            attempt.afterRollback(() -> restart(live, bean.name()));
            transplant.apply(live, requireNonNull(was.bound()), fresh, bound);
            restart(live, bean.name());
            attempt.changedBeans().add(bean.name());
        } else {
            // The callbacks run on the copy, so the bean takes derived values together with bound ones.
            attempt.afterRollback(() -> initializeCopy(bean));
            callbacks.initialize(fresh, bean.name());
            ready = bound.retake(fresh);
            if (!ready.equals(was.ready())) {
                transplant.apply(live, requireNonNull(was.ready()), fresh, ready);
                attempt.changedBeans().add(bean.name());
            }
        }
        bean.propose(PropertiesBean.State.of(bound, ready), attempt);
    }

    private void bindAgain(PropertiesBean bean, Config before) {
        Bindable<Object> target = requireNonNull(bean.freshTarget());
        values.inject(
                bean.name(),
                requireNonNull(target.getValue()).get(),
                new Attempt(before, new Change(Set.of(), Change.NONE, Change.NONE)));
        binder.bind(target, before);
    }

    private void restart(Object live, String name) {
        callbacks.destroy(live, name);
        callbacks.initialize(live, name);
    }

    /** Lets an init callback that publishes values somewhere else publish the old ones again. */
    private void initializeCopy(PropertiesBean bean) {
        callbacks.initialize(requireNonNull(bean.state().bound()).copy(), bean.name());
    }

    private boolean isNeverRefreshed(String name, Object live) {
        Set<String> listed =
                StringUtils.commaDelimitedListToSet(environment.getProperty("spring.cloud.refresh.never-refreshable"));
        // A pool or a client has passed its settings on to parts that new field values would not reach.
        return listed.contains(name)
                || listed.contains(ClassUtils.getUserClass(live).getName())
                || (live instanceof AutoCloseable && !callbacks.hasDestroyCallback(live));
    }

    /** Whether the application uses a constructor-bound bean through {@link Live} alone. */
    private boolean isOnlyFollowed(PropertiesBean bean, Object live) {
        return beans.get(LiveResolver.nameFor(live.getClass())) != null
                && beanFactory.getDependentBeans(bean.name()).length == 0;
    }

    private boolean isReadAtStart(PropertiesBean bean, Object live) {
        return READ_AT_START.stream().anyMatch(live.getClass().getName()::startsWith)
                && Arrays.stream(beanFactory.getDependentBeans(bean.name()))
                        .noneMatch(holder -> beanFactory.containsBeanDefinition(holder)
                                && ScopedBeans.isScoped(beanFactory.getBeanDefinition(holder)));
    }

    private static void guarded(PropertiesBean bean, Attempt attempt, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            Set<String> names = new HashSet<>(bean.reads());
            names.add(bean.prefix());
            attempt.reject(bean.name(), names, e);
        }
    }
}
