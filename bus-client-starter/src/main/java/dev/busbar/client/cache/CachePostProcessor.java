package dev.busbar.client.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.BeanUtils;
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
import org.springframework.util.ReflectionUtils;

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
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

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
        if (bean instanceof Cache cache) {
            return facade(cache, name);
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

    /** A bean has to keep its class, by which it may be injected. */
    private Cache facade(Cache cache, String name) {
        Cache facade = caches.facade(cache);
        boolean mustKeepClass =
                Stores.isOfLocalKind(cache) || Modifier.isFinal(cache.getClass().getModifiers());
        if (mustKeepClass && !ClassUtils.getUserClass(cache).isInstance(facade)) {
            warnOfLocalCalls(name, "on the bean '" + name + "'", "it cannot be subclassed");
            return cache;
        }
        return facade;
    }

    private Object facade(CacheManager manager, String name) {
        try {
            Assert.state(
                    !Modifier.isFinal(manager.getClass().getModifiers()
                            | ClassUtils.getMethod(manager.getClass(), "getCache", String.class)
                                    .getModifiers()),
                    "its class or its getCache method is final");
            CacheManager facade = Facades.of(manager, caches);
            List<String> added = addedMethods(ClassUtils.getUserClass(manager));
            if (!added.isEmpty()) {
                warnOfLocalCalls(
                        name,
                        "in the methods " + added + " of '" + name + "'",
                        "a cache manager reaches its own caches directly. Make such calls from another bean");
            }
            return facade;
        } catch (RuntimeException | LinkageError e) {
            warnOfLocalCalls(name, "on the caches of '" + name + "'", "it cannot be subclassed: " + e.getMessage());
            return manager;
        }
    }

    /**
     * The methods that a manager adds to Spring's, other than getters and setters. They have to run on the manager
     * itself: on its facade they would work on copies of its fields.
     */
    private static List<String> addedMethods(Class<?> type) {
        Set<String> springs = Stream.concat(Stream.of(type), ClassUtils.getAllInterfacesForClassAsSet(type).stream())
                .flatMap(each -> Stream.of(ReflectionUtils.getAllDeclaredMethods(each)))
                .filter(method -> method.getDeclaringClass().getName().startsWith("org.springframework."))
                .map(Method::getName)
                .collect(Collectors.toSet());
        return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
                .filter(method -> (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0)
                .filter(method ->
                        !springs.contains(method.getName()) && BeanUtils.findPropertyForMethod(method) == null)
                .map(Method::getName)
                .distinct()
                .sorted()
                .toList();
    }

    /** Once, though a scoped bean comes by again. */
    private void warnOfLocalCalls(String bean, String where, String why) {
        if (warned.add(bean)) {
            log.warn("Calls of evict and clear " + where + " stay on this node, because " + why
                    + ". Cache annotations do reach the other nodes.");
        }
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }
}
