package dev.busbar.client.refresh;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs every refresh, whoever asks for it: find what differs, validate, swap, and then commit or roll back. Until
 * validation has passed nothing live is touched.
 */
final class RefreshEngine implements ApplicationListener<ContextRefreshedEvent> {

    private static final Log log = LogFactory.getLog(RefreshEngine.class);

    private final ReentrantLock lock = new ReentrantLock();
    private final ConfigurableApplicationContext context;
    private final LiveSources sources;
    private final PropertiesBeans properties;
    private final Rebinding rebinding;
    private final Rebuilding rebuilding;
    private final LazyProperties lazyProperties;
    private final StartupKeys startupKeys;
    private final SingletonSupplier<List<ConfigCheck>> checks;
    private final @Nullable LogLevels logLevels;
    private final @Nullable RefreshScope foreignScope;

    RefreshEngine(
            ConfigurableApplicationContext context,
            ReadTracker tracker,
            PropertiesBeans properties,
            ScopedBeans scoped,
            CandidateBinder binder,
            @Nullable LogLevels logLevels) {
        this.context = context;
        this.sources = new LiveSources(context.getEnvironment());
        this.properties = properties;
        this.rebinding = new Rebinding(context, properties, binder);
        this.rebuilding = new Rebuilding(context.getBeanFactory(), scoped, properties, binder);
        this.lazyProperties = new LazyProperties(context.getBeanFactory(), properties, binder);
        this.startupKeys = new StartupKeys(context.getBeanFactory(), tracker);
        this.checks = SingletonSupplier.of(
                () -> context.getBeanProvider(ConfigCheck.class).orderedStream().toList());
        this.logLevels = logLevels;
        var scope = context.getBeanFactory().getRegisteredScope(RefreshAutoConfiguration.REFRESH_SCOPE_NAME);
        this.foreignScope = scope instanceof RefreshScope own && !(own instanceof SafeRefreshScope) ? own : null;
        sources.accept();
        properties.onLateBean(() -> renew(Change.NONE, Change.NONE));
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (context.equals(event.getApplicationContext())) {
            locked(() -> {
                sources.accept();
                if (logLevels != null) {
                    logLevels.started(sources.current());
                }
                return this;
            });
        }
    }

    /** See {@link ConfigApplier#apply}. */
    Result apply(List<PropertySource<?>> candidate, boolean force) {
        Attempt attempt = locked(() -> moveTo(candidate, force)).orElse(null);
        if (attempt == null) {
            return Result.of(Outcome.UNCHANGED);
        }
        Set<String> keys = attempt.change().keys();
        if (attempt.rejected()) {
            attempt.follow("a listener", () -> announceScope(attempt, RefreshScopeRefreshedEvent.DEFAULT_NAME));
            return new Result(Outcome.REJECTED, List.copyOf(keys), List.of(), attempt.problems());
        }

        attempt.follow(
                "a listener",
                () -> context.publishEvent(new Events.EnvironmentChanged(context, new LinkedHashSet<>(keys))));
        attempt.follow("a listener", () -> announceAll(attempt));
        List<Problem> faults = attempt.faults();
        return new Result(
                faults.isEmpty() ? Outcome.APPLIED : Outcome.FAILED,
                List.copyOf(keys),
                List.copyOf(attempt.restart()),
                faults);
    }

    /** Brings the beans up to keys that somebody else has already changed in the environment. */
    Attempt follow(Set<String> keys) {
        Attempt attempt = locked(() -> {
            Config config = sources.current();
            // An event that names no key is the usual way to ask for everything to be rebound.
            Attempt made = new Attempt(
                    config,
                    new Change(
                            Diff.throughPlaceholders(keys, config),
                            keys.isEmpty() ? Change.ALL : Change.NONE,
                            Change.NONE));
            made.onRollback(() -> sources.revertManaged(keys));
            run(made, config, false);
            if (!made.rejected()) {
                sources.accept(keys);
            }
            return made;
        });
        announceScope(attempt, RefreshScopeRefreshedEvent.DEFAULT_NAME);
        return attempt;
    }

    /** Rebinds and rebuilds the chosen beans from the config that is live. */
    Attempt renew(Predicate<String> rebinds, Predicate<String> rebuilds) {
        return locked(() -> {
            Config config = sources.current();
            Attempt attempt = new Attempt(config, new Change(Set.of(), rebinds, rebuilds));
            run(attempt, config, false);
            return attempt;
        });
    }

    /** Publishes {@link RefreshScopeRefreshedEvent} if the attempt left new instances behind. */
    void announceScope(Attempt attempt, String name) {
        if (attempt.eurekaRebuilt()
                || (!attempt.rejected() && !attempt.rebuiltBeans().isEmpty())) {
            context.publishEvent(new Events.ScopeRefreshed(name, attempt.eurekaRebuilt()));
        }
    }

    private Optional<Attempt> moveTo(List<PropertySource<?>> candidate, boolean force) {
        Config before = sources.current();
        Config after = before.with(candidate);
        Diff diff = Diff.between(before, after);
        Set<String> keys = new HashSet<>(diff.keys());
        for (String key : sources.edits()) {
            // The JVM and libraries set system properties all the time, so only those that a bean reads count.
            Change edit = new Change(Diff.throughPlaceholders(Set.of(key), after), Change.NONE, Change.NONE);
            if (rebinding.reachedBy(edit) || rebuilding.reachedBy(edit) || edit.reachesAny(LogLevels.NAMES)) {
                keys.add(key);
            }
        }
        boolean everything = force || diff.opaque();
        if (keys.isEmpty() && !everything) {
            sources.install(after);
            sources.accept();
            return Optional.empty();
        }
        Predicate<String> forced = everything ? Change.ALL : Change.NONE;
        Attempt attempt = new Attempt(after, new Change(Diff.throughPlaceholders(keys, after), forced, forced));
        run(attempt, before, everything);
        if (!attempt.rejected()) {
            sources.accept();
        }
        return Optional.of(attempt);
    }

    private void run(Attempt attempt, Config before, boolean everything) {
        if (lock.getHoldCount() > 1) {
            attempt.reject(Problem.of("a bean asked for a refresh while it was being refreshed"));
            return;
        }
        Set<String> late = transact(attempt, before, everything);
        while (!late.isEmpty()) {
            Config config = sources.current();
            late = transact(new Attempt(config, new Change(Set.of(), late::contains, Change.NONE)), config, false);
        }
    }

    /** Returns the properties beans that were created meanwhile, and may have missed the change. */
    private Set<String> transact(Attempt attempt, Config before, boolean everything) {
        properties.refreshStarts();
        try {
            validate(attempt, before, everything);
            if (!attempt.rejected()) {
                rebuilding.open(attempt);
                attempt.onRollback(() -> sources.install(before));
                sources.install(attempt.config());
                attempt.swap();
            }
        } catch (Throwable e) {
            // Whatever it is, a half-done swap has to be undone.
            log.debug("The refresh threw", e);
            attempt.reject(Problem.thrown("the refresh", e));
        }
        attempt.finish();
        return properties.refreshEnds();
    }

    private void validate(Attempt attempt, Config before, boolean everything) {
        lazyProperties.prepare(attempt);
        rebinding.prepare(attempt, before);
        rebuilding.prepare(attempt);
        startupKeys.prepare(attempt);
        if (logLevels != null) {
            logLevels.prepare(attempt, everything);
        }
        if ((everything || !attempt.change().keys().isEmpty())
                && !checks.obtain().isEmpty()) {
            Environment candidate = attempt.config().toEnvironment(context.getEnvironment());
            for (ConfigCheck check : checks.obtain()) {
                try {
                    check.check(candidate, attempt.change().keys()).forEach(attempt::reject);
                } catch (RuntimeException e) {
                    log.debug("A ConfigCheck threw", e);
                    attempt.reject(Problem.thrown("a ConfigCheck", e));
                }
            }
        }
    }

    private void announceAll(Attempt attempt) {
        if (foreignScope != null) {
            foreignScope.refreshAll();
        } else {
            context.publishEvent(
                    new Events.ScopeRefreshed(RefreshScopeRefreshedEvent.DEFAULT_NAME, attempt.eurekaRebuilt()));
        }
    }

    private <T> T locked(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
