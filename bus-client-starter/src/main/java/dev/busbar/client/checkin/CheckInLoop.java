package dev.busbar.client.checkin;

import dev.busbar.bus.checkin.Announcement;
import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.bus.transport.Threads;
import dev.busbar.client.imports.NodeConfig;
import dev.busbar.client.imports.ServerAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.SmartApplicationListener;

/**
 * The thread that checks in and refreshes. Whatever wakes it only sets a flag, so announcements that pile up during a
 * refresh become one check-in, whose reply names the newest target.
 */
public class CheckInLoop implements SmartLifecycle, SmartApplicationListener {

    private static final Log log = LogFactory.getLog(CheckInLoop.class);
    /** The first check-in makes the server expect receipts, so it waits this long for the bus. */
    private static final Duration BUS_WAIT = Duration.ofSeconds(5);

    private static final Duration SAVE_DELAY = Duration.ofSeconds(1);
    private static final Duration SIGN_OFF_WAIT = Duration.ofSeconds(2);

    private final ApplicationContext context;
    private final BusTransport bus;
    private final NodeIdentity self;
    private final NodeConfig config;
    private final Progress progress;
    private final @Nullable ServerClient client;
    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicBoolean stockRefresh = new AtomicBoolean();
    private final Backoff backoff = new Backoff();
    private Duration interval = Duration.ofSeconds(10);
    private boolean warned;
    private volatile boolean connected;
    private volatile boolean applicationStarted;
    private volatile boolean running;
    private volatile @Nullable Thread thread;

    CheckInLoop(ApplicationContext context, BusTransport bus, NodeIdentity self, NodeConfig config, Progress progress) {
        this.context = context;
        this.bus = bus;
        this.self = self;
        this.config = config;
        this.progress = progress;
        ServerAddress server = config.server();
        this.client = server == null ? null : new ServerClient(server);
        bus.subscribe(this::receive);
        bus.onReconnect(wakeUps::release);
    }

    /** Whether the last check-in was answered. */
    public boolean isConnected() {
        return connected;
    }

    private void receive(Delivery delivery) {
        Envelope envelope = delivery.envelope();
        if (envelope.type().equals(Announcement.TYPE)) {
            if (self.matches(envelope.destination())
                    && delivery.message().payload(Announcement.class).concerns(config.sets())) {
                wakeUps.release();
            }
        } else if (envelope.type().equals(StockTypes.REFRESH)
                && !(delivery.fromServer() && connected)
                && self.matches(envelope.destination())) {
            stockRefresh.set(true);
            wakeUps.release();
        }
    }

    private void run() {
        try {
            config.save();
            bus.awaitListening(BUS_WAIT);
            while (isCurrentThread()) {
                wakeUps.drainPermits();
                boolean askedByStock = stockRefresh.getAndSet(false);
                Duration pause = converse();
                // A Busbar server sees a stock refresh too, and answers it with a target. Any other server does not.
                if (askedByStock && !connected) {
                    progress.refreshAlone();
                }
                Duration beforeSaving = Collections.min(List.of(pause, SAVE_DELAY));
                if (!sleep(beforeSaving)) {
                    config.save();
                    sleep(pause.minus(beforeSaving));
                }
            }
            signOff();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Checks in until there is nothing left to do or to report. Returns the time until the next check-in. */
    private Duration converse() {
        if (client == null) {
            return interval;
        }
        try {
            boolean retryLater = false;
            while (isCurrentThread()) {
                Target target = checkIn(client);
                if (retryLater || (target != null && progress.isBehind(target))) {
                    return backoff.next(interval);
                }
                if (target == null) {
                    break;
                }
                retryLater = progress.apply(target);
            }
            backoff.reset();
            return interval.minusMillis(ThreadLocalRandom.current().nextLong(interval.toMillis() / 10 + 1));
        } catch (IOException | RuntimeException e) {
            if (!warned) {
                log.warn("Cannot check in, and will keep trying: " + e.getMessage());
            }
            warned = true;
            connected = false;
            return backoff.next(interval);
        }
    }

    private @Nullable Target checkIn(ServerClient server) throws IOException {
        CheckIn.Reply reply = server.call(CheckIn.PATH, progress.checkIn(false), CheckIn.Reply.class);
        progress.confirmed(reply);
        if (!connected) {
            log.info("Checked in as " + self.id());
        }
        connected = true;
        warned = false;
        interval = Duration.ofMillis(Math.max(reply.intervalMillis(), 100));
        return reply.target();
    }

    private void signOff() {
        try {
            if (client != null) {
                client.call(CheckIn.PATH, progress.checkIn(true), CheckIn.Reply.class);
            }
        } catch (IOException e) {
            log.debug("Could not sign off", e);
        }
        config.save();
    }

    /** Returns whether something cut the pause short. */
    private boolean sleep(Duration pause) throws InterruptedException {
        return wakeUps.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS) || !isCurrentThread();
    }

    private boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type == ApplicationStartedEvent.class;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof ApplicationStartedEvent started
                && started.getApplicationContext().equals(context)) {
            applicationStarted = true;
            start();
        }
    }

    /** The thread waits for the application to have started, since a refresh must not run while beans are being made. */
    @Override
    public synchronized void start() {
        running = true;
        if (applicationStarted && thread == null) {
            Thread started = Threads.named("busbar-check-in").newThread(this::run);
            thread = started;
            started.start();
        }
    }

    @Override
    public synchronized void stop() {
        Thread stopping = thread;
        running = false;
        thread = null;
        wakeUps.release();
        try {
            if (stopping != null) {
                stopping.join(SIGN_OFF_WAIT.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
