package dev.busbar.bus.transport;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.bus.BusConstants;
import org.springframework.cloud.commons.util.IdUtils;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.util.StringUtils;

/**
 * Takes the bus out of Spring Cloud Function, where the stock bus puts it, and supplies the defaults of its bindings.
 * It runs after the stock post-processor, whose property sources it edits.
 */
final class BusDefaults implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {

    private static final String SOURCE = "busbarBusDefaults";
    private static final String ID = "spring.cloud.bus.id";
    private static final String DEFINITION = "spring.cloud.function.definition";
    private static final String STREAM = "spring.cloud.stream.";
    private static final String RABBIT_IN = STREAM + "rabbit.bindings." + BusConstants.INPUT + ".consumer.";
    private static final String RABBIT_OUT = STREAM + "rabbit.bindings." + BusConstants.OUTPUT + ".producer.";
    private static final String KAFKA_IN = STREAM + "kafka.bindings." + BusConstants.INPUT + ".consumer.";
    private static final String KAFKA_OUT = STREAM + "kafka.bindings." + BusConstants.OUTPUT + ".producer.";
    private static final String BYTES = "org.apache.kafka.common.serialization.ByteArray";

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        ConfigurableEnvironment environment = event.getEnvironment();
        if (!environment.getProperty("spring.cloud.bus.enabled", Boolean.class, true)) {
            return;
        }
        MutablePropertySources sources = environment.getPropertySources();
        sources.remove("springCloudBusOverridesProperties");
        sources.remove("springCloudBusDefaultProperties");

        Map<String, Object> defaults =
                bindingDefaults(environment.getProperty("spring.cloud.bus.destination", BusConstants.DESTINATION));
        defaults.put(ID, defaultId(environment));
        String definition = environment.getProperty(DEFINITION, "");
        if (definition.contains(BusConstants.BUS_CONSUMER)) {
            definition = Arrays.stream(definition.split(";"))
                    .filter(function -> !function.trim().equals(BusConstants.BUS_CONSUMER))
                    .collect(Collectors.joining(";"));
            sources.addFirst(new MapPropertySource("busbarOverrides", Map.of(DEFINITION, definition)));
        }
        // The bus brought Stream along, so a lone Supplier or Function bean must not be bound to the broker by
        // surprise.
        if (!configuresFunctionBindings(environment)) {
            defaults.put(STREAM + "function.autodetect", false);
        }
        sources.addLast(new MapPropertySource(SOURCE, defaults));
    }

    /** The stock id, except that its random part is drawn for each application and not once for each JVM. */
    private static String defaultId(ConfigurableEnvironment environment) {
        String stock = environment.resolvePlaceholders(
                StringUtils.hasText(environment.getProperty("spring.profiles.active"))
                        ? IdUtils.getUnresolvedServiceIdWithActiveProfiles()
                        : IdUtils.getUnresolvedServiceId());
        return environment.containsProperty("vcap.application.instance_id")
                ? stock
                : withRandomPart(stock.substring(0, stock.lastIndexOf(':')));
    }

    /** The bus id, made unique if it was configured: replicas often share their settings. */
    static String uniqueId(String busId, ConfigurableEnvironment environment) {
        PropertySource<?> defaults = environment.getPropertySources().get(SOURCE);
        return defaults != null && busId.equals(defaults.getProperty(ID)) ? busId : withRandomPart(busId);
    }

    private static String withRandomPart(String id) {
        return id + ":" + HexFormat.of().toHexDigits(new SecureRandom().nextLong(), 12);
    }

    private static Map<String, Object> bindingDefaults(String destination) {
        Map<String, Object> defaults = new HashMap<>();
        defaults.put(STREAM + "bindings." + BusConstants.INPUT + ".destination", destination);
        defaults.put(STREAM + "bindings." + BusConstants.OUTPUT + ".destination", destination);
        defaults.put(RABBIT_IN + "prefetch", 250);
        defaults.put(RABBIT_IN + "auto-bind-dlq", false);
        defaults.put(RABBIT_OUT + "delivery-mode", "non-persistent");
        defaults.put(KAFKA_IN + "start-offset", "latest");
        defaults.put(KAFKA_IN + "enable-dlq", false);
        // No offset is ever committed: the group belongs to one process and ends with it.
        defaults.put(KAFKA_IN + "ack-mode", "manual");
        defaults.put(KAFKA_IN + "configuration.key.deserializer", BYTES + "Deserializer");
        defaults.put(KAFKA_IN + "configuration.value.deserializer", BYTES + "Deserializer");
        defaults.put(KAFKA_OUT + "configuration.key.serializer", BYTES + "Serializer");
        defaults.put(KAFKA_OUT + "configuration.value.serializer", BYTES + "Serializer");
        defaults.put(KAFKA_OUT + "configuration.linger.ms", "0");
        defaults.put(KAFKA_OUT + "configuration.max.block.ms", "5000");
        return defaults;
    }

    private static boolean configuresFunctionBindings(ConfigurableEnvironment environment) {
        Binder binder = Binder.get(environment);
        return Stream.of(STREAM + "bindings", STREAM + "function.bindings")
                .flatMap(prefix ->
                        binder
                                .bind(prefix, Bindable.mapOf(String.class, Object.class))
                                .orElse(Map.of())
                                .keySet()
                                .stream())
                .anyMatch(binding ->
                        binding.matches(".*-(in|out)-\\d+") && !binding.startsWith(BusConstants.BUS_CONSUMER));
    }

    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE;
    }
}
