package dev.busbar.client.cache;

import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.StreamTransport;
import dev.busbar.bus.transport.Threads;
import dev.busbar.bus.transport.Topic;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** The thread that sends the node's evictions. The first after a quiet time leaves at once; those behind it gather. */
final class BatchSender implements SmartLifecycle {

    private static final Log log = LogFactory.getLog(BatchSender.class);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    private static final Duration STOP_WAIT = Duration.ofSeconds(2);

    private final EvictionBuffer buffer;
    private final BusTransport bus;
    private final Membership self;
    private final Duration linger;
    private final Counter sent;

    private volatile @Nullable Thread thread;
    private volatile boolean failing;

    BatchSender(EvictionBuffer buffer, BusTransport bus, Membership self, Duration linger, MeterRegistry meters) {
        this.buffer = buffer;
        this.bus = bus;
        this.self = self;
        this.linger = linger;
        this.sent = Counter.builder("busbar.cache.evictions.sent")
                .description("Evictions that this node sent to its application's other nodes")
                .register(meters);
        FunctionCounter.builder("busbar.cache.buffer.overflows", buffer, EvictionBuffer::overflows)
                .description("Times that waiting keys were replaced by a clear, because the buffer was full")
                .register(meters);
    }

    private void run() {
        try {
            while (Thread.currentThread().equals(thread)) {
                buffer.await();
                buffer.drain().forEach(this::send);
                if (isRunning()) {
                    TimeUnit.NANOSECONDS.sleep((failing ? RETRY_PAUSE : linger).toNanos());
                }
            }
            buffer.drain().forEach(this::send);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void send(EvictionBuffer.Run run) {
        try {
            EvictionBatch batch = run.batch(self.node(), self.seal());
            bus.send(
                    Topic.CONTROL,
                    BusMessage.of(Envelope.of(EvictionBatch.TYPE, self.node(), self.destination()), batch));
            sent.increment((double) (batch.through() - batch.after()));
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                log.warn("Cannot send evictions, and will keep trying: " + e.getMessage());
            }
            failing = true;
            buffer.putBack(run);
        }
    }

    @Override
    public synchronized void start() {
        if (thread == null) {
            Thread started = Threads.named("busbar-cache-sender").newThread(this::run);
            thread = started;
            started.start();
        }
    }

    /** Sends what still waits, but does not wait long for a broker that is down. */
    @Override
    public synchronized void stop() {
        Thread stopping = thread;
        thread = null;
        buffer.wake();
        try {
            if (stopping != null) {
                stopping.join(STOP_WAIT.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    @Override
    public int getPhase() {
        return StreamTransport.PHASE + 1;
    }
}
