package dev.busbar.client.refresh;

import dev.busbar.bus.receipt.Result;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySource;

/** A running application whose config files a test rewrites. */
final class Node implements AutoCloseable {

    static final String MAIN = "shop.yml";

    private static final String SERVER = "configserver:";

    final ConfigurableApplicationContext context;
    final List<ApplicationEvent> events = new CopyOnWriteArrayList<>();

    private Node(ConfigurableApplicationContext context) {
        this.context = context;
        context.addApplicationListener(event -> {
            if (event instanceof EnvironmentChangeEvent || event instanceof RefreshScopeRefreshedEvent) {
                events.add(event);
            }
        });
    }

    /** Starts with one file of {@code key=value} lines. */
    static Node start(Class<?> beans, String... lines) {
        return start(List.of(beans), List.of(file(MAIN, lines)));
    }

    static Node start(List<Class<?>> beans, List<PropertySource<?>> files, String... arguments) {
        return new Node(new SpringApplicationBuilder(beans.toArray(Class<?>[]::new))
                .sources(Refresh.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                .registerShutdownHook(false)
                .properties("spring.cloud.config.enabled=false")
                .initializers(context -> files.forEach(context.getEnvironment().getPropertySources()::addLast))
                .run(arguments));
    }

    static PropertySource<?> file(String name, String... lines) {
        Map<String, Object> entries = new LinkedHashMap<>();
        for (int i = 0; i < lines.length; i++) {
            String[] entry = lines[i].split("=", 2);
            entries.put(entry[0], OriginTrackedValue.of(entry[1], new Line(name, i + 1)));
        }
        return new OriginTrackedMapPropertySource(SERVER + name, entries, true);
    }

    /** Leaves the node with one file of these lines. */
    Result commit(String... lines) {
        return commit(List.of(file(MAIN, lines)));
    }

    Result commit(List<PropertySource<?>> files) {
        List<PropertySource<?>> candidate = sources();
        candidate.removeIf(source -> source.getName().startsWith(SERVER));
        candidate.addAll(files);
        return apply(candidate, false);
    }

    Result apply(List<PropertySource<?>> candidate, boolean force) {
        return bean(ConfigApplier.class).apply(candidate, force);
    }

    List<PropertySource<?>> sources() {
        List<PropertySource<?>> sources = new ArrayList<>();
        context.getEnvironment().getPropertySources().forEach(sources::add);
        sources.removeIf(ConfigurationPropertySources::isAttachedConfigurationPropertySource);
        return sources;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    /** The instance behind a refresh-scoped bean's proxy. */
    Object target(Class<?> type) {
        return ((ScopedObject) bean(type)).getTargetObject();
    }

    String property(String key) {
        return context.getEnvironment().getProperty(key);
    }

    @Override
    public void close() {
        context.close();
    }

    private record Line(String file, int line) implements Origin {
        @Override
        public String toString() {
            return "Config Server " + file + ":" + line;
        }
    }

    @ImportAutoConfiguration({
        SafeRefreshAutoConfiguration.class,
        RefreshAutoConfiguration.class,
        ConfigurationPropertiesRebinderAutoConfiguration.class,
        PropertyPlaceholderAutoConfiguration.class
    })
    static class Refresh {}
}
