package dev.busbar.client.events;

import dev.busbar.bus.checkin.NodeIdentity;
import dev.busbar.bus.transport.BusTransport;
import dev.busbar.bus.transport.Participant;
import dev.busbar.bus.transport.StreamTransport;
import dev.busbar.client.Bus;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.info.BuildProperties;
import org.springframework.cloud.bus.BusAutoConfiguration;
import org.springframework.cloud.bus.BusConstants;
import org.springframework.cloud.bus.BusProperties;
import org.springframework.cloud.bus.BusStreamAutoConfiguration;
import org.springframework.cloud.bus.ConditionalOnBusEnabled;
import org.springframework.cloud.bus.ServiceMatcher;
import org.springframework.cloud.stream.binder.BinderFactory;
import org.springframework.cloud.stream.config.BindingServiceProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

/** Puts the node on the bus, in place of the stock consumer and bridge. */
@AutoConfiguration(before = {BusAutoConfiguration.class, BusStreamAutoConfiguration.class})
@ConditionalOnBusEnabled
@EnableConfigurationProperties(NodeProperties.class)
@Lazy(false)
public class EventsAutoConfiguration {

    /** These two stock beans have no condition on which they would step back. */
    @Bean
    static BeanDefinitionRegistryPostProcessor busbarStockBeanRemover() {
        return registry -> Stream.of("refreshListener", "traceBusEndpoint")
                .filter(name -> registry.containsBeanDefinition(name)
                        && String.valueOf(registry.getBeanDefinition(name).getFactoryBeanName())
                                .startsWith(BusProperties.class.getPackageName()))
                .forEach(registry::removeBeanDefinition);
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    NodeIdentity busbarNodeIdentity(
            ServiceMatcher matcher,
            ConfigurableEnvironment environment,
            NodeProperties settings,
            ObjectProvider<BuildProperties> build) {
        String busId = matcher.getBusId();
        String rest = busId.contains(":") ? busId.substring(busId.indexOf(':')) : "";
        Stream<String> byConfigName = Arrays.stream(
                        environment.getProperty("spring.cloud.config.name", String[].class, new String[0]))
                .map(name -> name + rest);
        String id = Participant.of(busId, environment, false).id();
        return new NodeIdentity(
                id,
                Stream.concat(Stream.of(busId), byConfigName)
                        .filter(alias -> !alias.equals(id))
                        .distinct()
                        .toList(),
                settings.build() != null
                        ? settings.build()
                        : build.stream()
                                .map(BuildProperties::getVersion)
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElse(null));
    }

    @Bean
    @ConditionalOnMissingBean(value = BusTransport.class, search = SearchStrategy.CURRENT)
    StreamTransport busbarTransport(
            BinderFactory binders,
            BindingServiceProperties bindings,
            NodeIdentity self,
            ObjectProvider<MeterRegistry> meters) {
        return new StreamTransport(
                binders, bindings, new Participant(self.id(), false), meters.getIfAvailable(SimpleMeterRegistry::new));
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    NodeTrace busbarTrace(NodeIdentity self) {
        return new NodeTrace(Clock.systemUTC(), self.id());
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    static EventTypes busbarEventTypes(ConfigurableApplicationContext context) {
        return new EventTypes(context);
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    ApplicationEvents busbarBridge(
            ConfigurableApplicationContext context, BusTransport bus, BusProperties settings, EventTypes types) {
        return new ApplicationEvents(context, bus, settings, types);
    }

    @Bean
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Bus busbarBus(ApplicationEvents events, NodeIdentity self, ObjectProvider<VerdictSource> server) {
        return new NodeBus(events, new PendingVerdicts(server), self.id(), null);
    }

    @Bean(destroyMethod = "close")
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Receipts busbarReceipts(BusTransport bus, NodeIdentity self) {
        return new Receipts(bus, self.id());
    }

    /** Under the stock consumer's name, so that the stock consumer steps back. */
    @Bean(name = BusConstants.BUS_CONSUMER, destroyMethod = "close")
    @ConditionalOnMissingBean(search = SearchStrategy.CURRENT)
    Inbox busbarInbox(
            ApplicationContext context,
            BusTransport bus,
            Receipts receipts,
            NodeIdentity self,
            ApplicationEvents events,
            BusProperties settings,
            NodeTrace trace,
            ObjectProvider<BusHandler> handlers) {
        return new Inbox(
                context,
                bus,
                receipts,
                self,
                events,
                new StockAcks(context, bus, settings, self.id()),
                trace,
                handlers.orderedStream().toList());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({Endpoint.class, ConditionalOnAvailableEndpoint.class})
    static class Actuator {

        @Bean
        @ConditionalOnMissingBean
        @ConditionalOnAvailableEndpoint
        TraceEndpoint busbarTraceEndpoint(NodeTrace trace) {
            return new TraceEndpoint(trace);
        }
    }
}
