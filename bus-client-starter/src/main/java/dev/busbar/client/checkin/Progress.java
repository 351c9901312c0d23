package dev.busbar.client.checkin;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.checkin.Position;
import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import dev.busbar.client.cache.CacheCheckIn;
import dev.busbar.client.events.Inbox;
import dev.busbar.client.imports.NodeConfig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Where a node stands, and how a target moves it. Only the check-in thread changes it. */
final class Progress {

    private static final Log log = LogFactory.getLog(Progress.class);

    private final NodeIdentity self;
    private final NodeConfig config;
    private final Inbox inbox;
    private final @Nullable CacheCheckIn caches;
    private final BooleanSupplier healthy;
    private final boolean refreshable;
    private final Map<ConfigSet, String> digests = new ConcurrentHashMap<>();
    private volatile Position position = Position.START;
    private volatile CheckIn.@Nullable Report report;
    private @Nullable Result lastResult;
    private long localRefreshes;
    private long eventsReported;
    private long eventsConfirmed;

    Progress(
            NodeIdentity self,
            NodeConfig config,
            Inbox inbox,
            @Nullable CacheCheckIn caches,
            BooleanSupplier healthy,
            boolean refreshable) {
        this.caches = caches;
        this.self = self;
        this.config = config;
        this.inbox = inbox;
        this.healthy = healthy;
        this.refreshable = refreshable;
    }

    CheckIn checkIn(boolean leaving) {
        // After a refresh of its own the node no longer knows which digests it has, and says so.
        if (localRefreshes != config.localRefreshes()) {
            localRefreshes = config.localRefreshes();
            digests.clear();
        }
        eventsReported = inbox.handledWithoutReceipt();
        return new CheckIn(
                self,
                config.sets().stream()
                        .map(set -> new CheckIn.SeenSet(set, digests.get(set)))
                        .toList(),
                position,
                config.revision(),
                healthy.getAsBoolean(),
                report,
                leaving,
                caches == null ? null : caches.report(),
                eventsReported - eventsConfirmed);
    }

    /** The server has the last check-in. */
    void confirmed(CheckIn.Reply reply) {
        report = null;
        eventsConfirmed = eventsReported;
        if (caches != null) {
            caches.replied(reply.caches());
        }
    }

    /**
     * Deals with a target, and prepares the report on it.
     *
     * @return whether to try it again later
     */
    boolean apply(Target target) {
        long start = System.nanoTime();
        List<ConfigSet> asked = config.sets();
        NodeConfig.Attempt attempt = attempt(target);
        Result result = attempt.result();
        position = target.position();
        digests.clear();
        asked.forEach(set -> digests.put(set, ""));
        target.configs().forEach(content -> digests.put(content.set(), content.digest()));
        report = new CheckIn.Report(result, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start), attempt.retry());
        if (target.event() != null) {
            inbox.refreshed(target.event(), result);
        }
        log(result);
        return attempt.retry();
    }

    /** A reply that a proxy delayed, or that a server sent before it lost its history, must not take the node back. */
    boolean isBehind(Target target) {
        return position.isAfter(target.position());
    }

    /** Refreshes as a stock client would, for when no Busbar server leads the node. */
    void refreshAlone() {
        if (refreshable) {
            log(config.reload());
        }
    }

    private NodeConfig.Attempt attempt(Target target) {
        if (!refreshable) {
            return new NodeConfig.Attempt(
                    Result.of(Outcome.UNSUPPORTED, Problem.of("spring.cloud.bus.refresh.enabled is false")), false);
        }
        try {
            return config.apply(target);
        } catch (RuntimeException | LinkageError e) {
            log.error("The refresh failed", e);
            return new NodeConfig.Attempt(Result.of(Outcome.FAILED, Problem.thrown("The refresh", e)), false);
        }
    }

    private void log(Result result) {
        if (result.outcome() == Outcome.APPLIED) {
            log.info("Refreshed " + result.keys()
                    + (result.restart().isEmpty() ? "" : "; these need a restart: " + result.restart()));
        } else if ((result.outcome() == Outcome.REJECTED || result.outcome() == Outcome.FAILED)
                && !result.equals(lastResult)) {
            log.warn("The refresh ended as " + result.outcome().label() + ": " + result.problems());
        }
        lastResult = result;
    }
}
