package dev.busbar.server.refresh;

import dev.busbar.bus.checkin.Announcement;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.BusUnavailableException;
import dev.busbar.bus.transport.Participant;
import dev.busbar.bus.transport.Threads;
import dev.busbar.bus.transport.Topic;
import dev.busbar.server.fleet.Fleet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.stereotype.Component;

/** Tells the bus about refreshes, in order and off the caller's thread. A message that cannot be sent is not an error: check-ins cover it. */
@Component
class Announcer implements AutoCloseable {

    private static final Log log = LogFactory.getLog(Announcer.class);
    private static final int MAX_SETS = 200;

    private final BusTransport bus;
    private final Participant self;
    private final ExecutorService sender = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1_000),
            Threads.named("busbar-announce"),
            new ThreadPoolExecutor.DiscardOldestPolicy());

    Announcer(BusTransport bus, Participant self) {
        this.self = self;
        this.bus = bus;
    }

    void toStarterNodes(Envelope refresh, Fleet.Ordered ordered) {
        if (ordered.expected() > 0) {
            Announcement announcement =
                    new Announcement(ordered.sets().size() <= MAX_SETS ? ordered.sets() : List.of());
            send(
                    Topic.CONTROL,
                    new Envelope(Announcement.TYPE, refresh.id(), refresh.origin(), refresh.destination()),
                    announcement);
        }
    }

    /** The origin is always the server, since a stock client skips a refresh that names it as the origin. */
    void toStockClients(Envelope refresh, String destination) {
        send(Topic.EVENTS, new Envelope(StockTypes.REFRESH, refresh.id(), self.id(), destination), Map.of());
    }

    private void send(Topic topic, Envelope envelope, Object payload) {
        sender.execute(() -> {
            try {
                bus.send(topic, BusMessage.of(envelope, payload));
            } catch (BusUnavailableException e) {
                log.warn("Starter nodes will refresh at their next check-in, and stock clients will not. "
                        + e.getMessage());
            }
        });
    }

    @Override
    public void close() {
        sender.shutdownNow();
    }
}
