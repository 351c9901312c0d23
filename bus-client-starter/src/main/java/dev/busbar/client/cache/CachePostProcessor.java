package dev.busbar.client.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/**
 * Puts facades in front of the application's cache managers and cache beans, and replaces Spring's cache interceptor.
 * It depends on no bean, because these can be made before all others.
 */
final class CachePostProcessor implements BeanPostProcessor, SmartInitializingSingleton, PriorityOrdered {

    private static final Log log = LogFactory.getLog(CachePostProcessor.class);

    private final CoherenceProperties settings;
    private final BeanFactory beans;
    private final EvictionBuffer buffer;
    private final LocalCaches caches;
    private final List<CacheAspectSupport> otherAspects = new CopyOnWriteArrayList<>();

    CachePostProcessor(CoherenceProperties settings, BeanFactory beans) {
        this.settings = settings;
        this.beans = beans;
        this.buffer = new EvictionBuffer(settings.bufferSize());
        this.caches = new LocalCaches(settings, buffer);
    }

    EvictionBuffer buffer() {
        return buffer;
    }

    LocalCaches caches() {
        return caches;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // A scoped proxy's target comes by on its own.
        if (bean instanceof CacheManager manager && !(bean instanceof ScopedObject)) {
            caches.add(name, manager);
            return settings.enabled() && !Stores.isShared(manager) ? facade(manager, name) : bean;
        }
        if (!settings.enabled() || bean instanceof ScopedObject) {
            return bean;
        }
        if (bean instanceof Cache cache && !Modifier.isFinal(bean.getClass().getModifiers())) {
            return caches.facade(cache);
        }
        if (bean.getClass() == CacheInterceptor.class) {
            return new CoherentInterceptor((CacheInterceptor) bean, beans, caches);
        }
        if (bean instanceof AbstractCacheInvoker) {
            caches.expectOtherAspects();
        }
        if (bean instanceof CacheAspectSupport aspect) {
            otherAspects.add(aspect);
        }
        return bean;
    }

    /** The AspectJ aspect, or an application's own interceptor, cannot be replaced; its default resolver can. */
    @Override
    public void afterSingletonsInstantiated() {
        for (CacheAspectSupport aspect : otherAspects) {
            aspect.afterSingletonsInstantiated();
            CacheResolver own = requireNonNull(aspect.getCacheResolver());
            aspect.setCacheResolver(call -> OperationView.of(own.resolveCaches(call), call.getOperation(), caches));
        }
    }

    private Object facade(CacheManager manager, String name) {
        try {
            Assert.state(
                    !Modifier.isFinal(manager.getClass().getModifiers()
                            | ClassUtils.getMethod(manager.getClass(), "getCache", String.class)
                                    .getModifiers()),
                    "its class or its getCache method is final");
            return Facades.of(manager, caches);
        } catch (RuntimeException e) {
            log.warn("Calls of evict and clear on the caches of '" + name + "' stay on this node, because it cannot be"
                    + " subclassed: " + e.getMessage() + ". Cache annotations do reach the other nodes.");
            return manager;
        }
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
