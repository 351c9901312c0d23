package dev.busbar.client.cache;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.SimpleCacheResolver;

/** Spring's cache interceptor, except that each call works on an {@link OperationView} of its local caches. */
@SuppressWarnings("serial")
final class CoherentInterceptor extends CacheInterceptor {

    private final transient LocalCaches caches;

    CoherentInterceptor(CacheInterceptor stock, BeanFactory beans, LocalCaches caches) {
        this.caches = caches;
        configure(stock::getErrorHandler, stock::getKeyGenerator, stock::getCacheResolver, null);
        setCacheOperationSource(stock.getCacheOperationSource());
        setBeanFactory(beans);
    }

    @Override
    protected Collection<? extends Cache> getCaches(
            CacheOperationInvocationContext<CacheOperation> context, CacheResolver resolver) {
        CacheOperation operation = context.getOperation();
        Set<String> names = operation.getCacheNames();
        // The usual case, without the resolver's list: a hit has to pay for its view somehow.
        if (names.size() == 1 && resolver.getClass() == SimpleCacheResolver.class) {
            Cache only = ((SimpleCacheResolver) resolver)
                    .getCacheManager()
                    .getCache(names.iterator().next());
            if (only != null) {
                return List.of(view(only, operation));
            }
        }
        List<Cache> views = new ArrayList<>(names.size());
        for (Cache cache : super.getCaches(context, resolver)) {
            views.add(view(cache, operation));
        }
        return views;
    }

    private Cache view(Cache resolved, CacheOperation operation) {
        return Stores.replace(resolved, cache -> {
            CoherentCache coherent = caches.coherent(cache);
            if (coherent == null) {
                return cache;
            }
            return operation instanceof CacheEvictOperation
                    ? coherent
                    : new OperationView(coherent, operation instanceof CachePutOperation);
        });
    }
}
