package dev.busbar.client.cache;

import dev.busbar.client.events.BusHandler;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cache.CacheManager;
import org.springframework.cloud.bus.ConditionalOnBusEnabled;
import org.springframework.context.annotation.Bean;

/** Lets the bus evict from the application's caches. */
@AutoConfiguration
@ConditionalOnBusEnabled
public class EvictionAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "busbarEvictionHandler")
    BusHandler busbarEvictionHandler(ObjectProvider<CacheManager> managers) {
        return new EvictionHandler(managers);
    }
}
