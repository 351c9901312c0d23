package dev.busbar.client.checkin;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.client.cache.CacheCheckIn;
import dev.busbar.client.events.EventsAutoConfiguration;
import dev.busbar.client.events.Inbox;
import dev.busbar.client.events.VerdictSource;
import dev.busbar.client.imports.ImportsAutoConfiguration;
import dev.busbar.client.imports.NodeConfig;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.BooleanSupplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.cloud.bus.ConditionalOnBusEnabled;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Starts the node's check-ins, and shows their state in health and metrics. */
@AutoConfiguration(after = {EventsAutoConfiguration.class, ImportsAutoConfiguration.class})
@ConditionalOnBusEnabled
@ConditionalOnBean(NodeConfig.class)
@Lazy(false)
public class CheckInAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    CheckInLoop busbarCheckInLoop(
            ApplicationContext context,
            BusTransport bus,
            NodeIdentity self,
            NodeConfig config,
            Inbox inbox,
            ObjectProvider<CacheCheckIn> caches,
            ApplicationAvailability availability) {
        BooleanSupplier healthy = () -> availability.getLivenessState() == LivenessState.CORRECT
                && availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC;
        boolean refreshable =
                context.getEnvironment().getProperty("spring.cloud.bus.refresh.enabled", Boolean.class, true);
        return new CheckInLoop(
                context,
                bus,
                self,
                config,
                new Progress(self, config, inbox, caches.getIfUnique(), healthy, refreshable));
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    VerdictSource busbarVerdictSource(NodeConfig config) {
        return new ServerVerdicts(config.server());
    }

    @Bean
    @ConditionalOnMissingBean(name = "busbarNodeMetrics")
    MeterBinder busbarNodeMetrics(ObjectProvider<NodeConfig> config) {
        return meters -> Gauge.builder(
                        "busbar.config.saved.copy", () -> config.getObject().isSavedCopy() ? 1 : 0)
                .description("1 while the node runs the saved copy of its config, because the server was unreachable")
                .register(meters);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnBean(NodeConfig.class)
    static class NodeHealth {

        /** Always UP: a node without its server still serves, and restarting it would not help. */
        @Bean
        @ConditionalOnMissingBean(name = "busbarHealthIndicator")
        HealthIndicator busbarHealthIndicator(NodeIdentity self, NodeConfig config, CheckInLoop loop) {
            return () -> Health.up()
                    .withDetail("id", self.id())
                    .withDetail("revision", requireNonNullElse(config.revision(), "unknown"))
                    .withDetail("checkedIn", loop.isConnected())
                    .withDetail("savedCopy", config.isSavedCopy())
                    .build();
        }
    }
}
