package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.receipt.Result;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggerConfiguration;
import org.springframework.boot.logging.LoggingSystem;

class LogLevelsTest {

    private final LoggingSystem logging = LoggingSystem.get(getClass().getClassLoader());

    @Test
    void aLevelIsSetAndGoesAwayWithItsKey() {
        try (Node node = Node.start(Shop.class, "logging.level.at.start=error")) {
            logging.setLogLevel("at.start", LogLevel.ERROR);
            logging.setLogLevel("from.xml", LogLevel.WARN);

            Result result = node.commit(
                    "logging.level.at.start=error",
                    "logging.level.from.xml=debug",
                    "logging.level.quiet=false",
                    "logging.level.root=warn");
            assertThat(result.restart()).isEmpty();
            assertThat(levels("at.start", "from.xml", "quiet", "ROOT"))
                    .containsExactly(LogLevel.ERROR, LogLevel.DEBUG, LogLevel.OFF, LogLevel.WARN);

            node.commit();
            assertThat(levels("at.start", "from.xml", "quiet", "ROOT"))
                    .containsExactly(null, LogLevel.WARN, null, LogLevel.INFO);
        }
    }

    @Test
    void aGroupsLevelFollowsItsMembers() {
        try (Node node = Node.start(Shop.class)) {
            node.commit("logging.group.tills=till.a,till.b", "logging.level.tills=trace", "logging.level.sql=error");
            assertThat(levels("till.a", "till.b", "org.hibernate.SQL"))
                    .containsExactly(LogLevel.TRACE, LogLevel.TRACE, LogLevel.ERROR);

            node.commit("logging.group.tills=till.a", "logging.level.tills=trace");
            assertThat(levels("till.a", "till.b", "org.hibernate.SQL")).containsExactly(LogLevel.TRACE, null, null);
        }
    }

    @Test
    void aRejectedChangeSetsNoLevel() {
        try (Node node = Node.start(Shop.class)) {
            node.commit("logging.level.untouched=debug", "greeter.text=boom");

            assertThat(levels("untouched")).containsOnlyNulls();
        }
    }

    private List<LogLevel> levels(String... loggers) {
        return Arrays.stream(loggers)
                .map(logger -> Optional.ofNullable(logging.getLoggerConfiguration(logger))
                        .map(LoggerConfiguration::getConfiguredLevel)
                        .orElse(null))
                .toList();
    }
}
