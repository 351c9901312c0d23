package dev.busbar.client.imports;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import dev.busbar.client.refresh.ConfigApplier;
import dev.busbar.client.refresh.SafeRefreshAutoConfiguration;
import java.util.LinkedHashSet;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.refresh.ConfigDataContextRefresher;
import org.springframework.cloud.context.refresh.LegacyContextRefresher;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.cloud.util.ConditionalOnBootstrapDisabled;
import org.springframework.cloud.util.ConditionalOnBootstrapEnabled;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Routes the stock refreshers, and with them {@code /actuator/refresh} and {@code RefreshEvent}, through {@link NodeConfig}. */
@AutoConfiguration(before = RefreshAutoConfiguration.class, after = SafeRefreshAutoConfiguration.class)
@ConditionalOnBean(ServerImports.class)
public class ImportsAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    NodeConfig busbarNodeConfig(
            ConfigurableApplicationContext context,
            ServerImports imports,
            ObjectProvider<ConfigApplier> applier,
            ObjectProvider<RefreshAutoConfiguration.RefreshProperties> settings) {
        return new NodeConfig(
                context,
                imports,
                settings.getIfAvailable(RefreshAutoConfiguration.RefreshProperties::new)
                        .getAdditionalPropertySourcesToRetain(),
                applier::getIfAvailable);
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnBean(ConfigApplier.class)
    @ConditionalOnBootstrapDisabled
    ConfigDataContextRefresher configDataContextRefresher(
            ConfigurableApplicationContext context, RefreshScope scope, NodeConfig config) {
        return new ConfigDataContextRefresher(context, scope, new RefreshAutoConfiguration.RefreshProperties()) {
            @Override
            public synchronized Set<String> refresh() {
                return changedKeys(config.reload());
            }

            @Override
            public synchronized Set<String> refreshEnvironment() {
                return refresh();
            }
        };
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnBean(ConfigApplier.class)
    @ConditionalOnBootstrapEnabled
    LegacyContextRefresher legacyContextRefresher(
            ConfigurableApplicationContext context, RefreshScope scope, NodeConfig config) {
        return new LegacyContextRefresher(context, scope, new RefreshAutoConfiguration.RefreshProperties()) {
            @Override
            public synchronized Set<String> refresh() {
                return changedKeys(config.reload());
            }

            @Override
            public synchronized Set<String> refreshEnvironment() {
                return refresh();
            }
        };
    }

    private static Set<String> changedKeys(Result result) {
        if (result.outcome() == Outcome.REJECTED || result.outcome() == Outcome.FAILED) {
            throw new RefreshRefusedException(result);
        }
        return new LinkedHashSet<>(result.keys());
    }
}
