package dev.busbar.client.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Delivery;
import dev.busbar.bus.transport.Topic;
import dev.busbar.bus.transport.Wish;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A broker in memory. A seeded fault drops, repeats and reorders messages, for each receiver on its own. */
public final class MemoryBus {

    private final List<Link> links = new CopyOnWriteArrayList<>();
    private final Queue<Sent> sent = new ConcurrentLinkedQueue<>();

    public Link connect(String node) {
        Link link = new Link(node);
        links.add(link);
        return link;
    }

    /** Delivers a message as a server would send it. */
    public void fromServer(BusMessage message) {
        carry(Topic.EVENTS, new Delivery(message, "server", true, Set.of(Wish.RECEIPT), System.nanoTime()));
    }

    /** Delivers a message as a stock client would send it. */
    public void fromStock(String json) {
        carry(
                Topic.EVENTS,
                new Delivery(BusMessage.read(json.getBytes(UTF_8)), null, false, Set.of(), System.nanoTime()));
    }

    private void carry(Topic topic, Delivery delivery) {
        sent.add(new Sent(topic, delivery.message()));
        if (topic != Topic.RECEIPTS) {
            links.forEach(link -> link.arrive(delivery));
        }
    }

    public List<BusMessage> sent(String type) {
        return sent.stream()
                .map(Sent::message)
                .filter(message -> message.envelope().type().equals(type))
                .toList();
    }

    /** Everything that has been on the bus, as text. */
    public String wire() {
        return sent.stream()
                .map(each -> new String(each.message().json(), UTF_8))
                .collect(Collectors.joining("\n"));
    }

    private record Sent(Topic topic, BusMessage message) {}

    /** The chances that a message is lost, arrives twice, or is held back until after the next. */
    public record Faults(double drop, double repeat, double holdBack) {

        public static final Faults NONE = new Faults(0, 0, 0);
        public static final Faults DROP_ALL = new Faults(1, 0, 0);
    }

    /** One node's connection. */
    public final class Link implements BusTransport {

        private final String node;
        private final List<Consumer<Delivery>> receivers = new CopyOnWriteArrayList<>();
        private final List<Runnable> reconnects = new CopyOnWriteArrayList<>();
        private final Deque<Delivery> held = new ArrayDeque<>();
        private Faults faults = Faults.NONE;
        private Random random = new Random(0);
        private volatile Runnable beforeSend = () -> {};

        private Link(String node) {
            this.node = node;
        }

        public synchronized void suffer(Faults next, long seed) {
            faults = next;
            random = new Random(seed);
        }

        /** Ends the faults, and delivers what was held back. */
        public synchronized void heal() {
            faults = Faults.NONE;
            release();
        }

        /** Lets a test make sending slow or fail. */
        public void beforeSend(Runnable action) {
            beforeSend = action;
        }

        public void reconnect() {
            reconnects.forEach(Runnable::run);
        }

        private synchronized void arrive(Delivery delivery) {
            if (random.nextDouble() < faults.drop()) {
                return;
            }
            if (random.nextDouble() < faults.repeat()) {
                held.push(delivery);
            }
            held.push(delivery);
            if (random.nextDouble() >= faults.holdBack()) {
                release();
            }
        }

        private void release() {
            while (!held.isEmpty()) {
                Delivery delivery = held.pop();
                receivers.forEach(receiver -> receiver.accept(delivery));
            }
        }

        @Override
        public void send(Topic topic, BusMessage message, Wish... wishes) {
            beforeSend.run();
            carry(topic, new Delivery(message, node, false, Set.of(wishes), System.nanoTime()));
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
        public boolean awaitListening(Duration timeout) {
            return true;
        }
    }
}
