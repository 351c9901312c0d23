package dev.busbar.server.git;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.server.ledger.StateStore;
import dev.busbar.server.settings.BusbarProperties;
import dev.busbar.server.settings.ConditionalOnSnapshots;
import dev.busbar.server.settings.DataFolderLock;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.io.IOException;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.cloud.config.server.environment.MultipleJGitEnvironmentProperties;
import org.springframework.cloud.config.server.environment.MultipleJGitEnvironmentRepository;
import org.springframework.cloud.config.server.environment.MultipleJGitEnvironmentRepositoryFactory;
import org.springframework.cloud.config.server.support.GitCredentialsProviderFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Wires the mirrors to the stock git settings, and shows their staleness in health and metrics. */
@Configuration(proxyBeanMethods = false)
class GitConfiguration {

    /** Stays empty when a stock back end serves the config. */
    @Bean
    Mirrors mirrors(BusbarProperties settings, GitCredentialsProviderFactory credentials, DataFolderLock lock)
            throws IOException {
        return new Mirrors(settings.inDataDir("mirrors"), credentials);
    }

    @Bean
    @ConditionalOnSnapshots
    Repositories repositories(
            MultipleJGitEnvironmentRepositoryFactory factory,
            MultipleJGitEnvironmentProperties properties,
            Mirrors mirrors,
            StateStore store)
            throws Exception {
        properties.setCloneOnStart(false);
        properties.getRepos().values().forEach(repository -> repository.setCloneOnStart(false));
        MultipleJGitEnvironmentRepository stock = factory.build(properties);
        stock.afterPropertiesSet();
        return new Repositories(stock, properties, mirrors, store);
    }

    /** A stale mirror still serves, so only one that has nothing to serve is DOWN. */
    @Bean
    @ConditionalOnSnapshots
    HealthIndicator gitHealthIndicator(Mirrors mirrors) {
        return () -> {
            Health.Builder health = Health.up();
            for (Mirror mirror : mirrors.all()) {
                Mirror.Status status = mirror.status();
                if (status.failure() != null) {
                    mirror.freshen();
                }
                health.withDetail(
                        mirror.name(),
                        Map.of(
                                "stale",
                                status.failure() != null,
                                "secondsSinceFetch",
                                status.staleness().toSeconds(),
                                "lastFetch",
                                requireNonNullElse(status.failure(), "ok")));
            }
            boolean nothingToServe = !mirrors.all().isEmpty()
                    && mirrors.all().stream()
                            .allMatch(mirror ->
                                    mirror.refs().isEmpty() && !mirror.status().isCurrent());
            return (nothingToServe ? health.down() : health).build();
        };
    }

    @Bean
    @ConditionalOnSnapshots
    MeterBinder gitMetrics(Mirrors mirrors) {
        return meters -> Gauge.builder(
                        "busbar.git.staleness",
                        () -> mirrors.all().stream()
                                        .map(Mirror::status)
                                        .filter(status -> status.failure() != null)
                                        .mapToLong(status -> status.staleness().toMillis())
                                        .max()
                                        .orElse(0)
                                / 1000.0)
                .description("Time since the last good fetch of the stalest failing repository; 0 if none fails")
                .baseUnit("seconds")
                .register(meters);
    }
}
