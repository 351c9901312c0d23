package dev.busbar.client.events;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.busbar.bus.message.BusJson;
import dev.busbar.bus.message.BusMessage;
import dev.busbar.bus.message.Destinations;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.StockTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.bus.event.EnvironmentChangeRemoteApplicationEvent;
import org.springframework.cloud.bus.event.RefreshRemoteApplicationEvent;
import org.springframework.cloud.bus.event.RemoteApplicationEvent;
import org.springframework.cloud.bus.event.ShutdownRemoteApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.type.filter.AssignableTypeFilter;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.ConstructorDetector;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Converts the application's events to and from the stock JSON. It uses the application's Jackson modules, which payloads
 * may need, and none of its Jackson settings, which would change the envelope.
 */
final class EventCodec {

    private static final String STOCK_CONVERTER = "busJsonConverter";

    /** Holds those fields of a plain event, such as {@code id}, whose names the envelope has taken. */
    private static final String OWN_FIELDS = "ownFields";

    /** What a stock event has for a destination if it was made without one. */
    private static final String NO_DESTINATION = "____transient_destination___";

    private final EventTypes types;
    private final Supplier<JsonMapper> mapper;

    EventCodec(ConfigurableApplicationContext context, EventTypes types) {
        this.types = types;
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

    static String completed(String destination) {
        Assert.hasText(destination, "A destination needs a name, such as orders. For every node, leave it out.");
        return Destinations.complete(destination);
    }

    /** Gives an event a new envelope. Without a destination a stock event keeps its own, and any other is for everyone. */
    BusMessage encode(Object event, String origin, @Nullable String destination) {
        if (event instanceof RemoteApplicationEvent stock) {
            ObjectNode fields = mapper.get().valueToTree(stock);
            String own = stock.getDestinationService().startsWith(NO_DESTINATION)
                    ? Envelope.EVERYONE
                    : stock.getDestinationService();
            return BusMessage.of(
                    Envelope.of(fields.path("type").asString(), origin, requireNonNullElse(destination, own)), fields);
        }
        String type = EventTypes.nameOf(event.getClass());
        if (!(mapper.get().valueToTree(event) instanceof ObjectNode fields)) {
            throw new IllegalArgumentException(event.getClass().getName() + " must be a JSON object to be a bus event");
        }
        for (String name : List.copyOf(fields.propertyNames())) {
            if (Envelope.isField(name)) {
                fields.withObjectProperty(OWN_FIELDS).set(name, fields.remove(name));
            }
        }
        return BusMessage.of(Envelope.of(type, origin, requireNonNullElse(destination, Envelope.EVERYONE)), fields);
    }

    /** The event, or null if the application has no class for it. */
    @Nullable
    Object decode(BusMessage message) {
        String name = message.envelope().type();
        Class<?> type = types.listenedFor(name);
        if (type == null) {
            RemoteApplicationEvent stock = decodeStock(message);
            if (stock != null) {
                return stock;
            }
            type = types.scanned(name);
        }
        return type == null ? null : decode(message, type);
    }

    Object decode(BusMessage message, Class<?> type) {
        if (RemoteApplicationEvent.class.isAssignableFrom(type)) {
            return mapper.get().readValue(message.json(), type);
        }
        ObjectNode fields = message.fields();
        fields.properties().removeIf(field -> Envelope.isField(field.getKey()));
        if (fields.remove(OWN_FIELDS) instanceof ObjectNode own) {
            fields.setAll(own);
        }
        // Read from text, an untyped number is the Double that it was, and a BigDecimal is still exact.
        return mapper.get().readValue(BusJson.MAPPER.writeValueAsBytes(fields), type);
    }

    /** The event, or null if it is of no stock class that the application has registered. */
    @Nullable
    RemoteApplicationEvent decodeStock(BusMessage message) {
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
            EventTypes.classesIn(context, List.of(packages), new AssignableTypeFilter(RemoteApplicationEvent.class))
                    .filter(type -> !StockTypes.isReserved(type.getSimpleName()))
                    .forEach(types::add);
        }
        return types;
    }
}
