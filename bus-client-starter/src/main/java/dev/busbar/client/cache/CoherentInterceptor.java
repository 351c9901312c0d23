package dev.busbar.client.cache;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.SimpleCacheResolver;

/** Spring's cache interceptor, except that each call works on an {@link OperationView} of its local caches. */
@SuppressWarnings("serial")
final class CoherentInterceptor extends CacheInterceptor {

    /** The views for the writes of a call whose method has yet to begin. */
    private static final ThreadLocal<List<OperationView>> WAITING = ThreadLocal.withInitial(ArrayList::new);

    private final transient LocalCaches caches;

    CoherentInterceptor(CacheInterceptor stock, BeanFactory beans, LocalCaches caches) {
        this.caches = caches;
        configure(stock::getErrorHandler, stock::getKeyGenerator, stock::getCacheResolver, null);
        setCacheOperationSource(stock.getCacheOperationSource());
        setBeanFactory(beans);
    }

    @Override
    protected @Nullable Object execute(
            CacheOperationInvoker invoker, Object target, Method method, @Nullable Object[] args) {
        try {
            return super.execute(invoker, target, method, args);
        } finally {
            WAITING.get().clear();
        }
    }

    /** A write begins with its method, and so after an eviction that the same call makes beforehand. */
    @Override
    protected @Nullable Object invokeOperation(CacheOperationInvoker invoker) {
        List<OperationView> writes = WAITING.get();
        writes.forEach(OperationView::restart);
        writes.clear();
        return super.invokeOperation(invoker);
    }

    @Override
    protected Collection<? extends Cache> getCaches(
            CacheOperationInvocationContext<CacheOperation> context, CacheResolver resolver) {
        List<Cache> views = views(context, resolver);
        if (context.getOperation() instanceof CachePutOperation) {
            for (Cache each : views) {
                if (Stores.undecorated(each) instanceof OperationView view) {
                    WAITING.get().add(view);
                }
            }
        }
        return views;
    }

    private List<Cache> views(CacheOperationInvocationContext<CacheOperation> context, CacheResolver resolver) {
        CacheOperation operation = context.getOperation();
        Set<String> names = operation.getCacheNames();
        // The usual case goes past the resolver and the facades: a hit has to pay for its view somehow.
        if (names.size() == 1
                && resolver.getClass() == SimpleCacheResolver.class
                && Facade.attachment(((SimpleCacheResolver) resolver).getCacheManager())
                        instanceof ManagedCaches managed) {
            ManagedCaches.Entry entry = managed.get(names.iterator().next());
            CoherentCache only = entry == null ? null : entry.coherent();
            if (only != null) {
                return Collections.singletonList(OperationView.of(only, operation));
            }
        }
        return OperationView.of(super.getCaches(context, resolver), operation, caches);
    }
}
