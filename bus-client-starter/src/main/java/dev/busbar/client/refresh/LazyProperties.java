package dev.busbar.client.refresh;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.util.function.SingletonSupplier;

/** Validates a change for the properties beans that do not exist yet, where a fault would wait for the first use. */
final class LazyProperties {

    private static final Log log = LogFactory.getLog(LazyProperties.class);

    private final ConfigurableListableBeanFactory beanFactory;
    private final PropertiesBeans created;
    private final CandidateBinder binder;
    private final SingletonSupplier<Map<String, String>> prefixes = SingletonSupplier.of(this::findPrefixes);

    LazyProperties(ConfigurableListableBeanFactory beanFactory, PropertiesBeans created, CandidateBinder binder) {
        this.beanFactory = beanFactory;
        this.created = created;
        this.binder = binder;
    }

    void prepare(Attempt attempt) {
        prefixes.obtain().forEach((name, prefix) -> {
            if (created.get(name) == null && attempt.change().reaches(prefix)) {
                Bindable<Object> target = selfMade(name);
                if (target != null) {
                    binder.bind(target, attempt.config()).problems().forEach(attempt::reject);
                } else {
                    create(name);
                }
            }
        });
    }

    /** The target, if a binder can make the bean without the container. */
    private @Nullable Bindable<Object> selfMade(String name) {
        Class<?> type = beanFactory.getType(name, false);
        BeanDefinition definition = beanFactory.getBeanDefinition(name);
        if (type == null || definition.getFactoryMethodName() != null) {
            return null;
        }
        boolean plain = Arrays.stream(type.getDeclaredConstructors()).allMatch(made -> made.getParameterCount() == 0)
                && InjectionPoints.membersOf(type).values().isEmpty();
        return plain || PropertiesBeans.isConstructorBound(definition) ? CandidateBinder.targetFor(type) : null;
    }

    /** Creates the bean from the old config, so that it is validated and rebound like any other. */
    private void create(String name) {
        try {
            beanFactory.getBean(name);
        } catch (BeansException e) {
            log.debug("Bean '" + name + "' cannot be created from the old config, which the change may repair", e);
        }
    }

    private Map<String, String> findPrefixes() {
        Map<String, String> found = new LinkedHashMap<>();
        for (String name : beanFactory.getBeanDefinitionNames()) {
            BeanDefinition definition = beanFactory.getBeanDefinition(name);
            boolean waits = ScopedBeans.isScoped(definition)
                    || (definition.isSingleton() && definition.isLazyInit() && !beanFactory.containsSingleton(name));
            if (waits && !definition.isAbstract()) {
                ConfigurationProperties annotation =
                        beanFactory.findAnnotationOnBean(name, ConfigurationProperties.class, false);
                if (annotation != null) {
                    found.put(name, Keys.uniform(annotation.prefix()));
                }
            }
        }
        return found;
    }
}
