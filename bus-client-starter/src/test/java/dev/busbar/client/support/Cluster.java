package dev.busbar.client.support;

import static org.awaitility.Awaitility.await;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.eviction.CacheReply;
import dev.busbar.bus.eviction.CacheReport;
import dev.busbar.bus.eviction.Hmac;
import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.receipt.Receipt;
import dev.busbar.bus.receipt.Result;
import dev.busbar.client.cache.CacheCheckIn;
import dev.busbar.client.cache.CoherenceAutoConfiguration;
import dev.busbar.client.events.EventsAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cloud.bus.BusAutoConfiguration;
import org.springframework.cloud.bus.PathServiceMatcherAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Application contexts on one {@link MemoryBus}, with a stand-in for the server's side of a check-in. */
public final class Cluster implements AutoCloseable {

    public final MemoryBus bus = new MemoryBus();

    private final List<Member> members = new CopyOnWriteArrayList<>();
    private final Map<Member, Reported> reports = new HashMap<>();

    public static ConditionFactory soon() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(30));
    }

    /** Starts a node that has checked in once. */
    public Member start(String application, Class<?> beans, String... settings) {
        Member member = startUnknown(application, beans, settings);
        checkIn(member);
        return member;
    }

    /** Starts a node that has not reached the server. */
    public Member startUnknown(String application, Class<?> beans, String... settings) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        TestPropertyValues.of(
                        "spring.application.name=" + application,
                        "spring.cloud.bus.id=" + application + ":" + members.size(),
                        "busbar.cache.linger=2ms")
                .and(settings)
                .applyTo(context);
        context.registerBean(MeterRegistry.class, SimpleMeterRegistry::new);
        context.registerBean(
                MemoryBus.Link.class,
                () -> bus.connect(context.getBean(NodeIdentity.class).id()));
        context.register(beans, Starter.class);
        context.refresh();
        Member member = new Member(context);
        members.add(member);
        return member;
    }

    public synchronized void checkIn(Member member) {
        member.context().getBeanProvider(CacheCheckIn.class).ifAvailable(caches -> {
            CacheReport report = caches.report();
            reports.put(member, new Reported(report, System.nanoTime()));
            List<Watermark> others = reports.entrySet().stream()
                    .filter(other -> !other.getKey().equals(member))
                    .flatMap(other -> other.getValue().watermarksOf(report.application()))
                    .toList();
            caches.replied(new CacheReply(key(report.application()), others, "cursor"));
        });
    }

    public static String key(String application) {
        return Base64.getEncoder().encodeToString(Hmac.derive(new byte[] {1}, application));
    }

    /** Twice, so that every node hears of every other. */
    public void checkInAll() {
        members.forEach(this::checkIn);
        members.forEach(this::checkIn);
    }

    /** Sends a message as the server would, and returns the results of as many nodes. */
    public List<Result> command(String type, Object payload, int nodes) {
        Envelope envelope = Envelope.of(type, "server", Envelope.EVERYONE);
        bus.fromServer(BusMessage.of(envelope, payload));
        return soon().until(() -> results(envelope.id()), results -> results.size() == nodes);
    }

    public List<Result> results(String event) {
        return bus.sent(Receipt.TYPE).stream()
                .map(message -> message.payload(Receipt.class))
                .filter(receipt -> receipt.event().equals(event))
                .map(Receipt::result)
                .toList();
    }

    @Override
    public void close() {
        members.forEach(member -> member.context().close());
    }

    private record Reported(CacheReport report, long at) {

        Stream<Watermark> watermarksOf(String application) {
            return report.watermarks().stream()
                    .filter(mark -> report.application().equals(application))
                    .map(mark -> mark.olderBy(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - at)));
        }
    }

    /** One node. */
    public record Member(ConfigurableApplicationContext context) {

        public <T> T bean(Class<T> type) {
            return context.getBean(type);
        }

        public MemoryBus.Link link() {
            return bean(MemoryBus.Link.class);
        }

        public Cache cache(String name) {
            return bean(CacheManager.class).getCache(name);
        }

        /** The sum of a counter over the series that have these tags. */
        public long count(String name, String... tags) {
            return (long) bean(MeterRegistry.class).find(name).tags(tags).meters().stream()
                    .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                    .sum();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({
        EventsAutoConfiguration.class,
        CoherenceAutoConfiguration.class,
        BusAutoConfiguration.class,
        PathServiceMatcherAutoConfiguration.class
    })
    static class Starter {}
}
