package dev.busbar.server.commands;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.eviction.EvictionBatch;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockAck;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.bus.transport.StreamTransport;
import dev.busbar.server.refresh.Refresher;
import dev.busbar.server.verdict.Event;
import dev.busbar.server.verdict.EventRecorder;
import dev.busbar.server.verdict.Route;
import dev.busbar.server.verdict.Verdicts;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** What the server does with messages on the bus. Nothing that arrives here can do more than ask for a refresh from git. */
@Component
class BusListener implements SmartLifecycle {

    private static final Log log = LogFactory.getLog(BusListener.class);
    private static final Duration START_WAIT = Duration.ofSeconds(10);

    private final BusTransport bus;
    private final Verdicts verdicts;
    private final EventRecorder events;
    private final Refresher refresher;
    private final MeterRegistry meters;
    private final Cache<String, Boolean> refreshes =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();
    private volatile boolean running;

    BusListener(BusTransport bus, Verdicts verdicts, EventRecorder events, Refresher refresher, MeterRegistry meters) {
        this.meters = meters;
        this.bus = bus;
        this.verdicts = verdicts;
        this.events = events;
        this.refresher = refresher;
        bus.subscribe(this::receive);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for a refresh from the bus.
    private void receive(Delivery delivery) {
        if (delivery.fromServer()) {
            return;
        }
        Envelope envelope = delivery.envelope();
        switch (envelope.type()) {
            case Receipt.TYPE -> verdicts.record(delivery.message().payload(Receipt.class), Route.BUS);
            case EvictionBatch.RECEIPT_TYPE ->
                meters.counter(
                                "busbar.eviction.batch.receipts",
                                "outcome",
                                delivery.message()
                                        .payload(Receipt.class)
                                        .result()
                                        .outcome()
                                        .label())
                        .increment();
            case StockTypes.ACK -> {
                if (delivery.sender() == null) {
                    String event = delivery.message().payload(StockAck.class).ackId();
                    verdicts.record(
                            new Receipt(event, envelope.origin(), Result.of(Outcome.ACKED), null, 0), Route.STOCK_ACK);
                }
            }
            case StockTypes.REFRESH -> {
                if (refreshes.asMap().putIfAbsent(envelope.id(), true) == null) {
                    refresher.refreshSeenOnBus(envelope);
                }
            }
            default -> verdicts.record(new Event(envelope, events.now(), null, Event.Findings.NONE));
        }
    }

    /** Holds the web server back until receipts can arrive, so that the first verdict is as good as any. */
    @Override
    public void start() {
        running = true;
        if (!bus.awaitListening(START_WAIT)) {
            log.warn(
                    "Starting without the broker. Config is served, and refreshes reach starter nodes at their check-ins.");
        }
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return StreamTransport.PHASE + 1;
    }
}
