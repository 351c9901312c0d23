package dev.busbar.client.cache;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.eviction.Watermark;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.client.events.BusHandler;
import dev.busbar.client.events.EventsAutoConfiguration;
import dev.busbar.client.events.Receipts;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.bus.ConditionalOnBusEnabled;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Keeps the application's local caches coherent, and lets an operator evict from any of its caches. */
@AutoConfiguration(after = EventsAutoConfiguration.class)
@ConditionalOnBusEnabled
@EnableConfigurationProperties(CoherenceProperties.class)
@Lazy(false)
public class CoherenceAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "busbarCachePostProcessor", search = SearchStrategy.CURRENT)
    static CachePostProcessor busbarCachePostProcessor(Environment environment, BeanFactory beans) {
        return new CachePostProcessor(
                Binder.get(environment).bindOrCreate(CoherenceProperties.PREFIX, CoherenceProperties.class), beans);
    }

    @Bean
    @ConditionalOnMissingBean(name = "busbarCacheClears", search = SearchStrategy.CURRENT)
    Clears busbarCacheClears(CachePostProcessor local, ObjectProvider<MeterRegistry> meters) {
        Clears clears = new Clears(meters.getIfAvailable(SimpleMeterRegistry::new));
        local.caches().onClearForKey(cache -> clears.count(cache, Clears.Reason.STORE));
        return clears;
    }

    @Bean
    @ConditionalOnMissingBean(name = "busbarCacheRepairs", search = SearchStrategy.CURRENT)
    Repairs busbarCacheRepairs(
            CachePostProcessor local, Clears clears, CoherenceProperties settings, BusTransport bus) {
        Repairs repairs = new Repairs(local.caches(), clears, settings);
        bus.onReconnect(() -> repairs.clearAll(Clears.Reason.RECONNECT));
        return repairs;
    }

    @Bean
    @ConditionalOnMissingBean(name = "busbarEvictionHandler", search = SearchStrategy.CURRENT)
    BusHandler busbarEvictionHandler(CachePostProcessor local, Repairs repairs) {
        return new EvictionHandler(local.caches(), repairs);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBooleanProperty(name = "busbar.cache.enabled", matchIfMissing = true)
    @Lazy(false)
    static class Peers {

        @Bean
        @ConditionalOnMissingBean(name = "busbarCacheMembership", search = SearchStrategy.CURRENT)
        Membership busbarCacheMembership(
                Environment environment, NodeIdentity self, CachePostProcessor local, Repairs repairs) {
            return new Membership(
                    environment.getProperty("spring.application.name", "application"),
                    self.id(),
                    local.buffer(),
                    repairs,
                    Watermark.KEPT);
        }

        @Bean
        @ConditionalOnMissingBean(name = "busbarBatchSender", search = SearchStrategy.CURRENT)
        BatchSender busbarBatchSender(
                CachePostProcessor local,
                BusTransport bus,
                Membership self,
                CoherenceProperties settings,
                ObjectProvider<MeterRegistry> meters) {
            return new BatchSender(
                    local.buffer(), bus, self, settings.linger(), meters.getIfAvailable(SimpleMeterRegistry::new));
        }

        @Bean(destroyMethod = "close")
        @ConditionalOnMissingBean(name = "busbarBatchReceiver", search = SearchStrategy.CURRENT)
        BatchReceiver busbarBatchReceiver(
                CachePostProcessor local,
                BusTransport bus,
                Membership self,
                Repairs repairs,
                Clears clears,
                Receipts receipts,
                ObjectProvider<MeterRegistry> meters) {
            BatchReceiver receiver = new BatchReceiver(
                    local.caches(),
                    local.buffer().codec(),
                    self,
                    repairs,
                    clears,
                    receipts,
                    meters.getIfAvailable(SimpleMeterRegistry::new));
            bus.subscribe(receiver::receive);
            return receiver;
        }
    }
}
