package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.boot.context.properties.ConfigurationPropertiesBean;
import org.springframework.boot.context.properties.bind.BindMethod;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * Watches {@code @ConfigurationProperties} beans being created, and keeps their state from before and after binding.
 * The state before holds what a {@code @Bean} method set, which is where every later binding starts.
 */
final class PropertiesBeans implements InstantiationAwareBeanPostProcessor, PriorityOrdered {

    private final Map<String, PropertiesBean> beans = Collections.synchronizedMap(new LinkedHashMap<>());
    private final Map<String, Creation> creating = new ConcurrentHashMap<>();
    private final Set<String> late = new HashSet<>();
    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beanFactory;
    private final ReadTracker tracker;
    private volatile Runnable catchUp = () -> {};

    /** Odd while a refresh runs. */
    private final AtomicInteger epoch = new AtomicInteger();

    PropertiesBeans(ConfigurableApplicationContext context, ReadTracker tracker) {
        this.context = context;
        this.beanFactory = context.getBeanFactory();
        this.tracker = tracker;
    }

    static boolean isConstructorBound(BeanDefinition definition) {
        return definition.getAttribute(BindMethod.class.getName()) == BindMethod.VALUE_OBJECT;
    }

    /** Every bean, in the order of creation. */
    List<PropertiesBean> all() {
        return new ArrayList<>(beans.values());
    }

    @Nullable
    PropertiesBean get(String name) {
        return beans.get(name);
    }

    void remove(String name) {
        beans.remove(name);
    }

    int epoch() {
        return epoch.get();
    }

    /** Adds a bean that was bound at the given epoch. If a refresh has run since, the bean may have missed it. */
    void add(PropertiesBean bean, int boundAt) {
        synchronized (late) {
            beans.put(bean.name(), bean);
            boolean refreshing = epoch.get() % 2 != 0;
            if ((refreshing || epoch.get() != boundAt) && late.add(bean.name()) && !refreshing) {
                // This thread holds the container's lock, which a refresh may need.
                new SimpleAsyncTaskExecutor("busbar-rebind-").execute(catchUp);
            }
        }
    }

    void refreshStarts() {
        synchronized (late) {
            epoch.incrementAndGet();
        }
    }

    /** Returns the beans whose creation overlapped a refresh. */
    Set<String> refreshEnds() {
        synchronized (late) {
            epoch.incrementAndGet();
            Set<String> names = Set.copyOf(late);
            late.clear();
            return names;
        }
    }

    /** Sets what to run when a bean turns up late and no refresh is there to see it. */
    void onLateBean(Runnable task) {
        catchUp = task;
    }

    /** Runs just ahead of Boot's binder. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
        tracker.begin(name);
        if (beanFactory.containsBeanDefinition(name) && isConstructorBound(beanFactory.getBeanDefinition(name))) {
            // What a constructor binding reads needs a restart only if somebody holds the instance.
            tracker.divert(name, new HashSet<>());
            creating.put(name, new Creation());
        }
        return null;
    }

    @Override
    public boolean postProcessAfterInstantiation(Object bean, String name) {
        BeanDefinition definition =
                beanFactory.containsBeanDefinition(name) ? beanFactory.getMergedBeanDefinition(name) : null;
        ConfigurationPropertiesBean found =
                definition != null && (definition.isSingleton() || ScopedBeans.isScoped(definition))
                        ? ConfigurationPropertiesBean.get(context, bean, name)
                        : null;
        if (found == null) {
            creating.remove(name);
            return true;
        }
        @SuppressWarnings("unchecked")
        Bindable<Object> target = (Bindable<Object>) found.asBindTarget();
        Creation creation = target.getValue() == null ? creating.getOrDefault(name, new Creation()) : new Creation();
        creation.target = target;
        creating.put(name, creation);
        tracker.divert(name, creation.reads);
        return true;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof Record) {
            // The container has nothing to populate in a record, and skips that callback.
            postProcessAfterInstantiation(bean, name);
        }
        Creation creation = creating.get(name);
        if (creation != null && creation.target != null && creation.target.getValue() != null) {
            for (String dependency : beanFactory.getDependenciesForBean(name)) {
                if (beanFactory.containsSingleton(dependency)) {
                    creation.collaborators.add(beanFactory.getSingleton(dependency));
                }
            }
            creation.instance = bean;
            creation.pristine = Snapshot.of(bean, creation::owns);
            tracker.divert(name, new HashSet<>());
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Creation creation = creating.remove(name);
        if (creation == null || creation.target == null) {
            return bean;
        }
        Object instance = requireNonNullElse(creation.instance, bean);
        PropertiesBean.State state = creation.stateOf(instance);
        boolean singleton = beanFactory.getMergedBeanDefinition(name).isSingleton();
        List<Object> collaborators = List.copyOf(creation.collaborators);
        PropertiesBean tracked = new PropertiesBean(
                name,
                creation.target,
                singleton ? instance : null,
                creation.pristine,
                Set.copyOf(creation.reads),
                nested -> collaborators.stream().noneMatch(other -> Identity.same(other, nested)),
                state,
                tracker);
        if (singleton) {
            add(tracked, creation.startedAt);
            tracker.divert(name, tracker.readOnce());
        } else {
            beans.put(name, tracked);
            tracker.usedPrefix(tracked.prefix());
        }
        return bean;
    }

    /** What is known of a bean that is still being created. */
    private final class Creation {
        private final int startedAt = epoch.get();
        private final Set<String> reads = new HashSet<>();
        private final Set<Object> collaborators = Identity.newSet();
        private @Nullable Bindable<Object> target;
        private @Nullable Object instance;
        private @Nullable Snapshot pristine;
        private @Nullable Snapshot bound;

        PropertiesBean.State stateOf(Object bean) {
            if (bound == null) {
                return PropertiesBean.State.of(bean);
            }
            Snapshot ready = bound.retake(bean);
            // Most beans keep all of their defaults, and then one snapshot serves for all three states.
            return pristine != null && pristine.equals(bound) && pristine.equals(ready)
                    ? PropertiesBean.State.of(pristine, pristine)
                    : PropertiesBean.State.of(bound, ready);
        }

        boolean owns(Object nested) {
            return !collaborators.contains(nested);
        }
    }

    /** Runs just behind Boot's binder, and ahead of the init callbacks. */
    final class AfterBinding implements BeanPostProcessor, PriorityOrdered {

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE + 2;
        }

        @Override
        public Object postProcessBeforeInitialization(Object bean, String name) {
            Creation creation = creating.get(name);
            if (creation != null && creation.pristine != null) {
                creation.bound = Snapshot.of(bean, creation::owns);
                tracker.divert(name, creation.reads);
            }
            return bean;
        }
    }
}
