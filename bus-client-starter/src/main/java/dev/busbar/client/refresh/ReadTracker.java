package dev.busbar.client.refresh;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.env.PropertySourceInfo;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;

/**
 * Learns which keys each bean reads while it is created. An empty property source at the head of the environment sees
 * every lookup, whether it comes from {@code @Value}, a binder or plain code, and credits it to the bean that the
 * thread is creating.
 */
final class ReadTracker {

    @SuppressWarnings("ThreadLocalUsage") // Each context tracks its own beans.
    private final ThreadLocal<@Nullable Frame> top = new ThreadLocal<>();

    private final Set<String> readOnce = ConcurrentHashMap.newKeySet();
    private final Probe probe = new Probe();
    private final ConfigurableListableBeanFactory beanFactory;
    private final MutablePropertySources sources;

    ReadTracker(ConfigurableListableBeanFactory beanFactory, ConfigurableEnvironment environment) {
        this.beanFactory = beanFactory;
        this.sources = environment.getPropertySources();
    }

    /** The uniform names that singletons read, and will not read again. */
    Set<String> readOnce() {
        return readOnce;
    }

    /** Creates a refresh-scoped bean, and notes the uniform names and the other scoped beans that it uses. */
    Object record(String beanName, Set<String> names, Set<String> beans, ObjectFactory<?> factory) {
        Frame frame = push(beanName, names, beans);
        try {
            return factory.getObject();
        } finally {
            top.set(frame.outer());
        }
    }

    /** Notes a read that did not go through the environment. Only a refresh-scoped bean can act on it. */
    void usedPrefix(String uniformName) {
        Frame frame = current();
        if (frame != null && frame.beans() != null) {
            frame.names().add(uniformName);
        }
    }

    void usedBean(String beanName) {
        Frame frame = current();
        if (frame != null && frame.beans() != null) {
            frame.beans().add(beanName);
        }
    }

    /** Sends what the singleton in creation reads from now on to {@code names}. */
    void divert(String beanName, Set<String> names) {
        Frame frame = current();
        if (frame != null && frame.beans() == null && frame.beanName().equals(beanName)) {
            top.set(new Frame(beanName, names, null, frame.outer()));
        }
    }

    /** Starts crediting reads to the bean, if it is a singleton. */
    void begin(String beanName) {
        if (beanFactory.containsBeanDefinition(beanName)
                && beanFactory.getMergedBeanDefinition(beanName).isSingleton()) {
            push(beanName, readOnce, null);
        }
    }

    private Frame push(String beanName, Set<String> names, @Nullable Set<String> beans) {
        keepProbeFirst();
        Frame frame = new Frame(beanName, names, beans, current());
        top.set(frame);
        return frame;
    }

    private @Nullable Frame current() {
        Frame frame = top.get();
        // No callback marks the end of a singleton's creation: post-processors read keys up to the last, or it fails.
        while (frame != null && frame.beans() == null && !beanFactory.isCurrentlyInCreation(frame.beanName())) {
            frame = frame.outer();
            top.set(frame);
        }
        return frame;
    }

    private void keepProbeFirst() {
        for (PropertySource<?> source : sources) {
            if (Identity.same(source, probe)) {
                return;
            }
            if (!Config.isView(source)) {
                break;
            }
        }
        sources.addFirst(probe);
    }

    /** One bean in creation; {@code beans} is null for a singleton. */
    private record Frame(
            String beanName,
            Set<String> names,
            @Nullable Set<String> beans,
            @Nullable Frame outer) {}

    /** Holds nothing. It is enumerable and immutable so that Boot's binder takes its usual short cuts. */
    final class Probe extends EnumerablePropertySource<Object> implements PropertySourceInfo {

        private Probe() {
            super("busbarReadTracker");
        }

        @Override
        public @Nullable Object getProperty(String name) {
            Frame frame = current();
            if (frame != null) {
                frame.names().add(Keys.uniform(name));
            }
            return null;
        }

        @Override
        public boolean containsProperty(String name) {
            return getProperty(name) != null;
        }

        @Override
        public String[] getPropertyNames() {
            Frame frame = current();
            if (frame != null && frame.beans() != null && !calledByBinder()) {
                // A bean that lists the keys may depend on any of them.
                frame.names().add("");
            }
            return new String[0];
        }

        @Override
        public boolean isImmutable() {
            return true;
        }

        private static boolean calledByBinder() {
            String binder = ConfigurationPropertySource.class.getPackageName();
            return StackWalker.getInstance()
                    .walk(calls ->
                            calls.limit(3).anyMatch(call -> call.getClassName().startsWith(binder)));
        }
    }
}
