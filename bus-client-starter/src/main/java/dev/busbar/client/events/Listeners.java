package dev.busbar.client.events;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.cloud.bus.RemoteApplicationEventListener;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.ApplicationListenerMethodAdapter;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.GenericApplicationListener;
import org.springframework.context.event.GenericApplicationListenerAdapter;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;

/** Says whether the application listens for a type of event. Listeners for every event, which frameworks have, do not count. */
final class Listeners {

    private final ConfigurableApplicationContext context;
    private final Set<Class<?>> heard = ConcurrentHashMap.newKeySet();

    Listeners(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** Call it after publishing, which creates lazy listeners. */
    boolean existFor(Class<?> type) {
        if (!heard.contains(type) && all().anyMatch(listener -> isFor(listener, type))) {
            heard.add(type);
        }
        return heard.contains(type);
    }

    private Stream<ApplicationListener<?>> all() {
        return Stream.<ApplicationContext>iterate(context, Objects::nonNull, ApplicationContext::getParent)
                .filter(AbstractApplicationContext.class::isInstance)
                .flatMap(each -> List.copyOf(((AbstractApplicationContext) each).getApplicationListeners()).stream());
    }

    private static boolean isFor(ApplicationListener<?> listener, Class<?> type) {
        GenericApplicationListener generic = listener instanceof GenericApplicationListener own
                ? own
                : new GenericApplicationListenerAdapter(listener);
        return !(listener instanceof RemoteApplicationEventListener)
                && !needsTransaction(listener)
                && generic.supportsEventType(
                        ApplicationEvent.class.isAssignableFrom(type)
                                ? ResolvableType.forClass(type)
                                : ResolvableType.forClassWithGenerics(PayloadApplicationEvent.class, type))
                && !generic.supportsEventType(ResolvableType.forClass(ApplicationEvent.class));
    }

    /** An event arrives in no transaction. A transactional listener's {@code fallbackExecution} is an alias of this attribute. */
    private static boolean needsTransaction(ApplicationListener<?> listener) {
        EventListener settings = listener instanceof ApplicationListenerMethodAdapter adapter
                ? AnnotatedElementUtils.findMergedAnnotation(adapter.getTargetMethod(), EventListener.class)
                : null;
        return settings != null && !settings.defaultExecution();
    }
}
