package dev.busbar.bus.transport;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.context.ApplicationEvent;

/**
 * Notices when the bus's consumer subscribes anew, which means that the broker kept nothing for it meanwhile. Only
 * AMQP brokers are like that: Kafka keeps the messages.
 */
final class Reconnects {

    /** What Spring AMQP publishes whenever any consumer in the application has subscribed to a queue. */
    private static final String SUBSCRIBED = "org.springframework.amqp.rabbit.listener.ConsumeOkEvent";

    private final Set<String> subscribed = ConcurrentHashMap.newKeySet();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    static boolean isSignal(Class<?> eventType) {
        return eventType.getName().equals(SUBSCRIBED);
    }

    void add(Runnable listener) {
        listeners.add(listener);
    }

    /** A queue of the bus is named after its destination, then the subscription, then something random. */
    void signal(ApplicationEvent event, String subscription) {
        String queue = String.valueOf(new BeanWrapperImpl(event).getPropertyValue("queue"));
        int at = queue.indexOf(subscription);
        if (at >= 0 && !subscribed.add(queue.substring(0, at))) {
            listeners.forEach(Runnable::run);
        }
    }
}
