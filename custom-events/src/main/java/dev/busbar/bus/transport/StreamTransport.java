package dev.busbar.bus.transport;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.stream.binder.BinderFactory;
import org.springframework.cloud.stream.binder.Binding;
import org.springframework.cloud.stream.config.BindingServiceProperties;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;

/**
 * The bus on a Spring Cloud Stream binder. Binding happens in the background and is retried, so a dead broker never
 * holds up the application.
 */
public final class StreamTransport implements BusTransport, SmartLifecycle, SmartApplicationListener {

    /** Before the web server starts, and after it has stopped, so that every request can publish. */
    public static final int PHASE = SmartLifecycle.DEFAULT_PHASE - 4096;

    private static final Log log = LogFactory.getLog(StreamTransport.class);
    private static final String PROBE = "BusbarProbe";
    private static final Duration START_WAIT = Duration.ofMillis(500);
    private static final Duration BIND_WAIT = Duration.ofSeconds(5);
    private static final long MAX_RETRY_MILLIS = 5_000;

    private final BinderFactory binders;
    private final BindingServiceProperties settings;
    private final Participant self;
    private final Counter dropped;
    private final List<Consumer<Delivery>> receivers = new CopyOnWriteArrayList<>();
    private final Reconnects reconnects = new Reconnects();

    private volatile @Nullable Connection connection;
    private volatile boolean stopped;

    public StreamTransport(
            BinderFactory binders, BindingServiceProperties settings, Participant self, MeterRegistry meters) {
        this.binders = binders;
        this.settings = settings;
        this.self = self;
        this.dropped = Counter.builder("busbar.messages.dropped")
                .description("Bus messages that were malformed or too large")
                .register(meters);
    }

    @Override
    public void subscribe(Consumer<Delivery> receiver) {
        receivers.add(receiver);
    }

    @Override
    public void onReconnect(Runnable listener) {
        reconnects.add(listener);
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return Reconnects.isSignal(type);
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        Connection current = connection;
        if (current != null) {
            reconnects.signal(event, current.binder.subscriptionName());
        }
    }

    @Override
    public void send(Topic topic, BusMessage message, Wish... wishes) {
        if (stopped) {
            throw new BusUnavailableException(
                    topic.name(), new IllegalStateException("The application is shutting down"));
        }
        connect().send(topic, message, wishes);
    }

    @Override
    public boolean awaitListening(Duration timeout) {
        Connection current = connection;
        return current != null && current.awaitListening(timeout);
    }

    @Override
    public void start() {
        stopped = false;
        Connection started = connect();
        started.listen();
        started.awaitListening(START_WAIT);
    }

    @Override
    public synchronized void stop() {
        stopped = true;
        Connection stopping = connection;
        connection = null;
        if (stopping != null) {
            stopping.close();
        }
    }

    @Override
    public boolean isRunning() {
        Connection current = connection;
        return current != null && current.listenCalled;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** A bean may publish while it is being created, which is before the lifecycle starts. */
    private Connection connect() {
        Connection current = connection;
        if (current != null) {
            return current;
        }
        synchronized (this) {
            current = connection == null ? new Connection(new BusBinder(binders, settings, self)) : connection;
            connection = current;
            return current;
        }
    }

    private void deliver(Message<?> received) {
        try {
            Delivery delivery = WireFormat.read(received);
            if (!delivery.envelope().type().equals(PROBE)) {
                receivers.forEach(receiver -> receiver.accept(delivery));
            }
        } catch (RuntimeException malformed) {
            dropped.increment();
            // The exception's text can quote the message, and a flood of bad messages must not flood the log.
            if (Long.bitCount((long) dropped.count()) <= 1) {
                log.warn("Dropped a bus message that is malformed or too large ("
                        + malformed.getClass().getSimpleName() + ")");
            }
        }
    }

    /** The bindings between one start and the next stop. */
    private final class Connection {

        private final BusBinder binder;
        private final Map<String, Object> brokerHeaders;
        private final ExecutorService background = Executors.newCachedThreadPool(Threads.named("busbar-bind"));
        private final Map<Topic, CompletableFuture<BusBinder.Producer>> producers = new ConcurrentHashMap<>();
        private final CompletableFuture<Binding<MessageChannel>> consumer = new CompletableFuture<>();
        private final CountDownLatch listening = new CountDownLatch(1);
        private volatile boolean listenCalled;

        Connection(BusBinder binder) {
            this.binder = binder;
            this.brokerHeaders = binder.brokerHeaders();
        }

        void send(Topic topic, BusMessage message, Wish... wishes) {
            send(producers, topic, message, wishes);
        }

        private void send(
                Map<Topic, CompletableFuture<BusBinder.Producer>> bound,
                Topic topic,
                BusMessage message,
                Wish... wishes) {
            try {
                MessageChannel channel = producer(bound, topic)
                        .get(BIND_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                        .channel();
                Message<byte[]> wire = WireFormat.write(message, self, brokerHeaders, wishes);
                // RabbitMQ keeps order within one AMQP channel only, and concurrent sends would open several.
                synchronized (this) {
                    channel.send(wire);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new BusUnavailableException(binder.destination(topic), e);
            } catch (ExecutionException | TimeoutException | RuntimeException e) {
                throw new BusUnavailableException(binder.destination(topic), e);
            }
        }

        private CompletableFuture<BusBinder.Producer> producer(
                Map<Topic, CompletableFuture<BusBinder.Producer>> bound, Topic topic) {
            return bound.compute(
                    topic,
                    (key, known) -> known != null && !known.isCompletedExceptionally()
                            ? known
                            : CompletableFuture.supplyAsync(() -> binder.bindProducer(topic), background));
        }

        void listen() {
            listenCalled = true;
            background.execute(this::bindAndProbe);
        }

        /** A binding that exists may not receive yet: Kafka, for one, first has to assign partitions. */
        private void bindAndProbe() {
            // The probe has a producer of its own, which goes afterwards without disturbing anyone's send.
            Map<Topic, CompletableFuture<BusBinder.Producer>> probing = new HashMap<>();
            boolean warned = false;
            long pause = 100;
            do {
                try {
                    if (!consumer.isDone()) {
                        consumer.complete(binder.bindConsumer(this::receive));
                    }
                    send(probing, self.ownTopic(), BusMessage.of(Envelope.of(PROBE, self.id(), self.id()), Map.of()));
                } catch (RuntimeException e) {
                    if (!warned && !background.isShutdown()) {
                        log.warn("The bus is not connected, and keeps trying: "
                                + NestedExceptionUtils.getMostSpecificCause(e));
                    }
                    warned = true;
                }
                pause = Math.min(warned ? pause * 2 : pause + 100, MAX_RETRY_MILLIS);
            } while (!awaitListening(Duration.ofMillis(pause)) && !background.isShutdown());
            unbind(probing.get(self.ownTopic()));
        }

        private void receive(Message<?> received) {
            listening.countDown();
            deliver(received);
        }

        boolean awaitListening(Duration timeout) {
            try {
                return listening.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // A binding that is still under way is undone when it completes.
        void close() {
            background.shutdownNow();
            consumer.thenAccept(Binding::unbind);
            producers.values().forEach(this::unbind);
        }

        @SuppressWarnings("FutureReturnValueIgnored")
        private void unbind(@Nullable CompletableFuture<BusBinder.Producer> producer) {
            if (producer != null) {
                producer.thenAccept(bound -> bound.binding().unbind());
            }
        }
    }
}
