package dev.busbar.client.refresh;

import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.jmx.export.annotation.ManagedOperation;
import org.springframework.jmx.export.annotation.ManagedResource;

/** Spring Cloud's refresh scope, over instances that are replaced before they are closed. It is public only because JMX needs that. */
@ManagedResource
public final class SafeRefreshScope extends RefreshScope {

    private static final Log log = LogFactory.getLog(SafeRefreshScope.class);

    private final ScopedBeans beans;
    private final ApplicationContext context;
    private final Supplier<RefreshEngine> engine;

    SafeRefreshScope(ScopedBeans beans, ApplicationContext context, Supplier<RefreshEngine> engine) {
        this.beans = beans;
        this.context = context;
        this.engine = engine;
    }

    ScopedBeans beans() {
        return beans;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beanFactory) {
        super.postProcessBeanFactory(beanFactory);
        // Again, for the proxies that spring.cloud.refresh.extra-refreshable has added since.
        postProcessBeanDefinitionRegistry((BeanDefinitionRegistry) beanFactory);
        for (String name : beanFactory.getBeanDefinitionNames()) {
            if (beanFactory.getBeanDefinition(name) instanceof RootBeanDefinition proxy
                    && proxy.getDecoratedDefinition() != null
                    && LockedScopedProxyFactoryBean.class.getName().equals(proxy.getBeanClassName())
                    && ScopedBeans.isScoped(proxy.getDecoratedDefinition().getBeanDefinition())) {
                proxy.setBeanClass(DrainingProxy.class);
            }
        }
    }

    @Override
    public Object get(String name, ObjectFactory<?> factory) {
        return beans.get(name, factory);
    }

    @Override
    public void registerDestructionCallback(String name, Runnable callback) {
        beans.onDestroy(callback);
    }

    @Override
    public @Nullable Object remove(String name) {
        return beans.remove(name);
    }

    @Override
    public Map<String, Exception> getErrors() {
        return beans.errors();
    }

    @Override
    public void destroy() {
        beans.destroy();
    }

    @Override
    @ManagedOperation(description = "Replace the instance of the named bean, or keep it if a new one cannot be built.")
    public boolean refresh(String name) {
        String target = ScopedProxyUtils.isScopedTarget(name) || beans.live().containsKey(name)
                ? name
                : ScopedProxyUtils.getTargetBeanName(name);
        return beans.live().containsKey(target) && rebuild(target::equals, target);
    }

    @Override
    @ManagedOperation(description = "Replace every instance in this scope, or keep them all if one cannot be built.")
    public void refreshAll() {
        rebuild(Change.ALL, RefreshScopeRefreshedEvent.DEFAULT_NAME);
    }

    private boolean rebuild(Predicate<String> names, String eventName) {
        Attempt attempt = engine.get().renew(Change.NONE, names);
        if (attempt.rejected()) {
            log.warn("The refresh-scoped beans keep their instances: " + attempt.problems());
        }
        if (!attempt.rejected() || attempt.eurekaRebuilt()) {
            context.publishEvent(new Events.ScopeRefreshed(eventName, attempt.eurekaRebuilt()));
        }
        return !attempt.rejected();
    }
}
