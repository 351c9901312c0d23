package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.receipt.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggerConfiguration;
import org.springframework.boot.logging.LoggerGroup;
import org.springframework.boot.logging.LoggerGroups;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.logging.LoggingRebinder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;

/** Keeps log levels in step with {@code logging.level} and {@code logging.group}, deleted entries included. */
final class LogLevels extends LoggingRebinder {

    static final Set<String> NAMES = Set.of("logging.level", "logging.group");

    private static final Bindable<Object> SETTINGS = Bindable.of(ResolvableType.forClass(Settings.class))
            .withAnnotations(MergedAnnotation.of(ConfigurationProperties.class, Map.of("prefix", "logging"))
                    .synthesize());
    private static final String ROOT = LoggingSystem.ROOT_LOGGER_NAME;
    private static final Set<String> BUILT_IN_GROUPS = Set.of("web", "sql");

    private final ConfigurableApplicationContext context;
    private final CandidateBinder binder;

    /** The levels that loggers had before a refresh first set them. */
    private final Map<String, Optional<LogLevel>> displaced = new HashMap<>();

    private Map<String, LogLevel> applied = Map.of();

    LogLevels(ConfigurableApplicationContext context, CandidateBinder binder) {
        this.context = context;
        this.binder = binder;
    }

    /** Notes the levels that Boot set at start-up. */
    synchronized void started(Config config) {
        applied = requireNonNullElse(read(config, problem -> {}), Map.of());
    }

    void prepare(Attempt attempt, boolean force) {
        if (force || attempt.change().reachesAny(NAMES)) {
            Map<String, LogLevel> levels = read(attempt.config(), attempt::reject);
            if (levels != null) {
                attempt.onCommit(() -> set(levels, force));
            }
        }
    }

    @Override
    public void onApplicationEvent(EnvironmentChangeEvent event) {
        Map<String, LogLevel> levels = event instanceof Events.EnvironmentChanged
                ? null
                : read(Config.of(context.getEnvironment()), problem -> {});
        if (levels != null) {
            set(levels, false);
        }
    }

    private @Nullable Map<String, LogLevel> read(Config config, Consumer<Problem> problems) {
        CandidateBinder.Binding binding = binder.bind(SETTINGS, config);
        binding.problems().forEach(problems);
        if (!(binding.value() instanceof Settings settings)) {
            return null;
        }
        Map<String, LogLevel> levels = new HashMap<>();
        settings.level().forEach((name, level) -> {
            for (String logger : loggersOf(name, settings)) {
                levels.put(logger.equalsIgnoreCase(ROOT) ? ROOT : logger, level);
            }
        });
        return levels;
    }

    private List<String> loggersOf(String name, Settings settings) {
        List<String> members = settings.group().get(name);
        if (members == null && BUILT_IN_GROUPS.contains(name)) {
            LoggerGroups groups = context.getBeanProvider(LoggerGroups.class).getIfUnique();
            LoggerGroup group = groups == null ? null : groups.get(name);
            members = group == null ? null : group.getMembers();
        }
        return members == null || members.isEmpty() ? List.of(name) : members;
    }

    /** Touches only the loggers whose config changed, so a level set through the actuator stays. */
    private synchronized void set(Map<String, LogLevel> levels, boolean force) {
        LoggingSystem system = context.getBeanProvider(LoggingSystem.class)
                .getIfUnique(() -> LoggingSystem.get(LoggingSystem.class.getClassLoader()));
        for (String logger : applied.keySet()) {
            if (!levels.containsKey(logger)) {
                Optional<LogLevel> earlier = requireNonNullElse(displaced.remove(logger), Optional.empty());
                system.setLogLevel(
                        logger.equals(ROOT) ? null : logger,
                        earlier.orElse(logger.equals(ROOT) ? LogLevel.INFO : null));
            }
        }
        levels.forEach((logger, level) -> {
            if (!applied.containsKey(logger)) {
                displaced.put(
                        logger,
                        Optional.ofNullable(system.getLoggerConfiguration(logger))
                                .map(LoggerConfiguration::getConfiguredLevel));
            }
            if (force || level != applied.get(logger)) {
                system.setLogLevel(logger.equals(ROOT) ? null : logger, level);
            }
        });
        applied = levels;
    }

    /** Boot's own settings, in the form that it binds them. */
    record Settings(
            @DefaultValue Map<String, LogLevel> level,
            @DefaultValue Map<String, List<String>> group) {}
}
