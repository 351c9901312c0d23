package dev.busbar.client.imports;

import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.checkin.SetContent;
import dev.busbar.bus.checkin.Target;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import dev.busbar.client.refresh.ConfigApplier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/** The config that a node runs. Every refresh goes through here, one at a time, whoever asked for it. */
public class NodeConfig {

    private static final Log log = LogFactory.getLog(NodeConfig.class);

    private final ConfigurableEnvironment environment;
    private final ServerImports imports;
    private final BootstrapImports bootstrap;
    private final Reload reload;
    private final Supplier<@Nullable ConfigApplier> applier;
    private final AtomicLong localRefreshes = new AtomicLong();
    private volatile Load current;
    private volatile boolean unsaved;

    NodeConfig(
            ConfigurableApplicationContext context,
            ServerImports imports,
            List<String> retained,
            Supplier<@Nullable ConfigApplier> applier) {
        this.environment = context.getEnvironment();
        this.imports = imports;
        this.bootstrap = BootstrapImports.of(context);
        this.reload = new Reload(imports, bootstrap, environment, retained);
        this.applier = applier;
        this.current = imports.first();
        this.unsaved = !current.usedSavedCopy && !current.contents.isEmpty();
    }

    /** The node's server, or null if it imports no config from one. */
    public @Nullable ServerAddress server() {
        ServerAddress imported = imports.address();
        return imported != null ? imported : bootstrap.address();
    }

    /** The requests that the node makes of its server, in order. */
    public List<ConfigSet> sets() {
        return Stream.concat(bootstrap.sets(environment).stream(), current.sets.stream())
                .toList();
    }

    /** The commit that the node's config came from. */
    public @Nullable String revision() {
        return environment.getProperty(GivenContent.VERSION);
    }

    /** Whether the node still runs the copy that it started from because the server was unreachable. */
    public boolean isSavedCopy() {
        return current.usedSavedCopy;
    }

    /** How often the node has taken config that no target named. */
    public long localRefreshes() {
        return localRefreshes.get();
    }

    /** Moves to a target. */
    public synchronized Attempt apply(Target target) {
        Map<ConfigSet, SetContent> given = new HashMap<>();
        target.configs().forEach(content -> given.put(content.set(), content));
        return refresh(given, target.mode());
    }

    /** Reads every import again, the server included. */
    public synchronized Result reload() {
        Result result = refresh(Map.of(), Target.Mode.ALL_IMPORTS).result();
        if (result.outcome() == Outcome.APPLIED) {
            localRefreshes.incrementAndGet();
        }
        return result;
    }

    private Attempt refresh(Map<ConfigSet, SetContent> given, Target.Mode mode) {
        ConfigApplier swap = applier.get();
        if (swap == null) {
            return new Attempt(
                    Result.of(Outcome.UNSUPPORTED, Problem.of("spring.cloud.refresh.enabled is false")), false);
        }
        List<PropertySource<?>> live = Reload.sourcesOf(environment);
        Load next = new Load(given);
        List<PropertySource<?>> candidate = mode == Target.Mode.SERVER_CONFIG && !bootstrap.isUsed()
                ? ValueSwap.candidate(live, current, next)
                : null;
        if (candidate == null) {
            candidate = reload.candidate(live, current, next);
        }
        if (!next.failures.isEmpty()) {
            return new Attempt(
                    Result.of(Outcome.FAILED, next.failures.stream().distinct().toArray(Problem[]::new)),
                    next.worthRetrying);
        }
        Result result = swap.apply(candidate, mode == Target.Mode.FORCE);
        if (result.outcome() == Outcome.APPLIED || result.outcome() == Outcome.UNCHANGED || isLive(candidate)) {
            unsaved |= current.usedSavedCopy
                    || !next.contents.keySet().equals(current.contents.keySet())
                    || result.outcome() != Outcome.UNCHANGED;
            current = next;
        }
        return new Attempt(result, false);
    }

    /** A listener can throw after the swap, and the config is then live although the outcome is {@code failed}. */
    @SuppressWarnings("ReferenceEquality") // Property sources are equal by name alone.
    private boolean isLive(List<PropertySource<?>> candidate) {
        return candidate.stream()
                .allMatch(source -> environment.getPropertySources().get(source.getName()) == source);
    }

    /** Writes the config to disk, unless that has been done. */
    public void save() {
        SavedConfig saved = imports.saved();
        if (unsaved && saved != null) {
            unsaved = false;
            Load good = current;
            saved.write(good.sets, good.contents, log);
        }
    }

    /**
     * What came of a target.
     *
     * @param retry whether an import could not be read, so that the same target may succeed later
     */
    public record Attempt(Result result, boolean retry) {}
}
