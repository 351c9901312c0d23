package dev.busbar.client.refresh;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;

/** Knows the keys that were read once, at start-up, by something that a refresh cannot renew. */
final class StartupKeys {

    /** What Boot reads before there are beans, as uniform names. */
    private static final Set<String> BOOT = Set.of(
            "server",
            "management",
            "logging",
            "debug",
            "trace",
            "spring.main",
            "spring.profiles",
            "spring.application.name",
            "spring.autoconfigure",
            "spring.threads");

    private static final Pattern CONDITION =
            Pattern.compile("@ConditionalOn(?:Boolean)?Property \\(([^\\[=)]*)(?:\\[([^]]*)])?");

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^:}]+)");

    private final ReadTracker tracker;
    private final ConfigurableListableBeanFactory beanFactory;
    private @Nullable Set<String> conditions;

    StartupKeys(ConfigurableListableBeanFactory beanFactory, ReadTracker tracker) {
        this.beanFactory = beanFactory;
        this.tracker = tracker;
    }

    void prepare(Attempt attempt) {
        for (String key : attempt.change().keys()) {
            if (!Keys.covered(key, LogLevels.NAMES)
                    && (Keys.covered(key, BOOT)
                            || Keys.covered(key, tracker.readOnce())
                            || conditions().contains(Keys.uniform(key)))) {
                attempt.restart().add(key);
            }
        }
    }

    /** Conditions run before the tracker exists, so their keys come from Boot's report of them. */
    private Set<String> conditions() {
        if (conditions == null) {
            conditions = new HashSet<>();
            ConditionEvaluationReport report = ConditionEvaluationReport.find(beanFactory);
            if (report != null) {
                for (var outcomes : report.getConditionAndOutcomesBySource().values()) {
                    for (var outcome : outcomes) {
                        collect(requireNonNullElse(outcome.getOutcome().getMessage(), ""), conditions);
                    }
                }
            }
        }
        return conditions;
    }

    private static void collect(String message, Set<String> names) {
        if (message.contains("@ConditionalOnExpression")) {
            PLACEHOLDER.matcher(message).results().forEach(match -> names.add(Keys.uniform(match.group(1))));
        }
        if (message.contains("Property (")) {
            CONDITION.matcher(message).results().forEach(match -> {
                for (String name : requireNonNullElse(match.group(2), "").split(",", -1)) {
                    names.add(Keys.uniform(match.group(1) + name.trim()));
                }
            });
        }
    }
}
