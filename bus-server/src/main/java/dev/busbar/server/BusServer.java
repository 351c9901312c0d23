package dev.busbar.server;

import dev.busbar.bus.transport.Participant;
import dev.busbar.bus.transport.StreamTransport;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.cloud.bus.ServiceMatcher;
import org.springframework.cloud.config.server.EnableConfigServer;
import org.springframework.cloud.stream.binder.BinderFactory;
import org.springframework.cloud.stream.config.BindingServiceProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts the server. */
@SpringBootApplication
@EnableConfigServer
@EnableScheduling
@ConfigurationPropertiesScan
public class BusServer {

    public static void main(String[] args) {
        SpringApplication.run(BusServer.class, args);
    }

    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }

    @Bean
    Participant participant(ServiceMatcher matcher, ConfigurableEnvironment environment) {
        return Participant.of(matcher.getBusId(), environment, true);
    }

    @Bean
    StreamTransport busTransport(
            BinderFactory binders, BindingServiceProperties bindings, Participant self, MeterRegistry meters) {
        return new StreamTransport(binders, bindings, self, meters);
    }
}
