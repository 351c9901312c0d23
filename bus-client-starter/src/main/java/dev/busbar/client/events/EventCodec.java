package dev.busbar.client.events;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.busbar.bus.message.BusJson;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.StockTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.bus.event.EnvironmentChangeRemoteApplicationEvent;
import org.springframework.cloud.bus.event.RefreshRemoteApplicationEvent;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;
import org.springframework.cloud.bus.event.ShutdownRemoteApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AssignableTypeFilter;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.ConstructorDetector;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Converts the application's events to and from the stock JSON. It uses the application's Jackson modules, which payloads
 * may need, and none of its Jackson settings, which would change the envelope.
 */
final class EventCodec {

    private static final String STOCK_CONVERTER = "busJsonConverter";

    private final Supplier<JsonMapper> mapper;

    EventCodec(ConfigurableApplicationContext context) {
        this.mapper = SingletonSupplier.of(() -> BusJson.MAPPER
                .rebuild()
                .addModules(context.getBeanProvider(JacksonModule.class)
                        .orderedStream()
                        .toList())
                .findAndAddModules()
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                // An event's public constructor takes a source, which never travels.
                .constructorDetector(ConstructorDetector.DEFAULT.withAllowImplicitWithDefaultConstructor(false))
                .withConfigOverride(List.class, lists -> lists.setNullHandling(null))
                .changeDefaultPropertyInclusion(inclusion -> inclusion.withValueInclusion(JsonInclude.Include.ALWAYS))
                .registerSubtypes(registeredTypes(context))
                .build())::obtain;
    }

    BusMessage encode(RemoteApplicationEvent event) {
        return BusMessage.read(mapper.get().writeValueAsBytes(event));
    }

    /** The event, or null if the application has no class for it. */
    @Nullable
    RemoteApplicationEvent decode(BusMessage message) {
        try {
            return mapper.get().readValue(message.json(), RemoteApplicationEvent.class);
        } catch (InvalidTypeIdException e) {
            if (e.getBaseType().hasRawClass(RemoteApplicationEvent.class)) {
                return null;
            }
            throw e;
        }
    }

    /** The classes that {@code @RemoteApplicationEventScan} finds, and the stock commands that the application allows. */
    private static List<Class<?>> registeredTypes(ConfigurableApplicationContext context) {
        List<Class<?>> types = new ArrayList<>(List.of(RefreshRemoteApplicationEvent.class));
        if (context.getEnvironment().getProperty("spring.cloud.bus.env.enabled", Boolean.class, false)) {
            types.add(EnvironmentChangeRemoteApplicationEvent.class);
        }
        if (context.getEnvironment().getProperty("spring.cloud.bus.shutdown.enabled", Boolean.class, false)) {
            types.add(ShutdownRemoteApplicationEvent.class);
        }
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        if (beans.containsBeanDefinition(STOCK_CONVERTER)
                && beans.getBeanDefinition(STOCK_CONVERTER).getPropertyValues().get("packagesToScan")
                        instanceof String[] packages) {
            ClassPathScanningCandidateComponentProvider scanner =
                    new ClassPathScanningCandidateComponentProvider(false);
            scanner.setResourceLoader(context);
            scanner.addIncludeFilter(new AssignableTypeFilter(RemoteApplicationEvent.class));
            Arrays.stream(packages)
                    .flatMap(name -> scanner.findCandidateComponents(name).stream())
                    .map(found -> ClassUtils.resolveClassName(
                            requireNonNull(found.getBeanClassName()), context.getClassLoader()))
                    .filter(type -> !StockTypes.isReserved(type.getSimpleName()))
                    .forEach(types::add);
        }
        return types;
    }
}
