package dev.busbar.client.refresh;

import java.util.function.Predicate;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.properties.ConfigurationPropertiesBeans;
import org.springframework.cloud.context.properties.ConfigurationPropertiesRebinder;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jmx.export.annotation.ManagedOperation;
import org.springframework.jmx.export.annotation.ManagedResource;

/** Spring Cloud's rebinder, with its work done by the engine: validated first, and never half visible. It is public only because JMX needs that. */
@ManagedResource
public final class SafeRebinder extends ConfigurationPropertiesRebinder implements Ordered {

    private final ApplicationContext context;
    private final PropertiesBeans beans;
    private final RefreshEngine engine;

    SafeRebinder(
            ConfigurationPropertiesBeans stock,
            ApplicationContext context,
            PropertiesBeans beans,
            RefreshEngine engine) {
        super(stock);
        this.context = context;
        this.beans = beans;
        this.engine = engine;
    }

    @Override
    @ManagedOperation
    public void rebind() {
        rebind(Change.ALL);
    }

    @Override
    @ManagedOperation
    public boolean rebind(String name) {
        if (beans.get(name) == null) {
            // A parent context's bean, which is bound to that context's environment.
            return !context.containsLocalBean(name) && super.rebind(name);
        }
        rebind(name::equals);
        return !getNeverRefreshable().contains(name);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public boolean rebind(Class type) {
        String[] names = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, type);
        return names.length > 0 && rebind(names[0]);
    }

    @Override
    public void onApplicationEvent(EnvironmentChangeEvent event) {
        boolean local = context.equals(event.getSource()) || event.getKeys().equals(event.getSource());
        if (local && !(event instanceof Events.EnvironmentChanged)) {
            require(engine.follow(event.getKeys()));
        }
    }

    /** Ahead of the application's listeners, which expect rebound beans and must not act on a rejected change. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private void rebind(Predicate<String> names) {
        Attempt attempt = engine.renew(names, Change.NONE);
        engine.announceScope(attempt, RefreshScopeRefreshedEvent.DEFAULT_NAME);
        require(attempt);
    }

    private static void require(Attempt attempt) {
        if (attempt.rejected()) {
            throw new IllegalStateException(
                    "The config was rejected, and the beans keep their values: " + attempt.problems());
        }
    }
}
