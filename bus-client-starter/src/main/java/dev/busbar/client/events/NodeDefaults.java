package dev.busbar.client.events;

import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Turns off the stock commands with which anyone on the broker could set a property or stop the node. */
final class NodeDefaults implements EnvironmentPostProcessor {

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        environment
                .getPropertySources()
                .addLast(new MapPropertySource(
                        "busbarNodeDefaults",
                        Map.of("spring.cloud.bus.env.enabled", false, "spring.cloud.bus.shutdown.enabled", false)));
    }
}
