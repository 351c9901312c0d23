package dev.busbar.client.events;

import static java.util.Objects.requireNonNull;

import dev.busbar.bus.message.StockTypes;
import dev.busbar.client.BusEvent;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.EventListenerFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.core.type.filter.TypeFilter;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Finds the application's {@link BusEvent} classes by name. Spring shows every listener method to each listener
 * factory, so as one that declines them all it learns their event types without a scan.
 */
final class EventTypes implements EventListenerFactory, Ordered {

    private final ConfigurableApplicationContext context;
    private final Map<String, Class<?>> listenedFor = new ConcurrentHashMap<>();
    private final Supplier<Map<String, Class<?>>> scanned = SingletonSupplier.of(this::scan)::obtain;

    EventTypes(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** The name of a class of plain events. */
    static String nameOf(Class<?> type) {
        BusEvent annotation = type.getAnnotation(BusEvent.class);
        Assert.isTrue(
                annotation != null,
                () -> type.getName() + " is not a bus event. Annotate it with @BusEvent(\"" + type.getSimpleName()
                        + "\").");
        String name = annotation.value();
        Assert.isTrue(
                !name.isBlank() && !StockTypes.isReserved(name),
                () -> "The @BusEvent name of " + type.getName()
                        + " is empty or belongs to the bus itself. Choose another.");
        return name;
    }

    /** The class that a listener method names. */
    @Nullable
    Class<?> listenedFor(String name) {
        return listenedFor.get(name);
    }

    /** A class in the application's own packages, for a listener that names only its interface. */
    @Nullable
    Class<?> scanned(String name) {
        return scanned.get().get(name);
    }

    private Map<String, Class<?>> scan() {
        List<String> packages =
                AutoConfigurationPackages.has(context) ? AutoConfigurationPackages.get(context) : List.of();
        Map<String, Class<?>> found = new HashMap<>();
        classesIn(context, packages, new AnnotationTypeFilter(BusEvent.class, false))
                .forEach(type ->
                        found.putIfAbsent(type.getAnnotation(BusEvent.class).value(), type));
        found.keySet().removeIf(StockTypes::isReserved);
        return found;
    }

    static Stream<Class<?>> classesIn(
            ConfigurableApplicationContext context, List<String> packages, TypeFilter filter) {
        ClassPathScanningCandidateComponentProvider scanner = new ClassPathScanningCandidateComponentProvider(false);
        scanner.setResourceLoader(context);
        scanner.addIncludeFilter(filter);
        return packages.stream()
                .flatMap(name -> scanner.findCandidateComponents(name).stream())
                .map(found -> ClassUtils.resolveClassName(
                        requireNonNull(found.getBeanClassName()), context.getClassLoader()));
    }

    @Override
    public boolean supportsMethod(Method method) {
        EventListener listener = AnnotatedElementUtils.findMergedAnnotation(method, EventListener.class);
        Arrays.stream(
                        listener == null || listener.classes().length == 0
                                ? method.getParameterTypes()
                                : listener.classes())
                .forEach(this::register);
        return false;
    }

    private void register(Class<?> type) {
        if (type.isAnnotationPresent(BusEvent.class)) {
            Class<?> other = listenedFor.putIfAbsent(nameOf(type), type);
            if (other != null && other != type) {
                throw new IllegalStateException(type.getName() + " and " + other.getName() + " are both @BusEvent(\""
                        + nameOf(type) + "\"). Give each its own name.");
            }
        }
        if (type.isSealed()) {
            Arrays.stream(type.getPermittedSubclasses()).forEach(this::register);
        }
    }

    @Override
    public ApplicationListener<?> createApplicationListener(String beanName, Class<?> type, Method method) {
        throw new IllegalStateException("This factory supports no method");
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
