package dev.busbar.client.refresh;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationListener;

/**
 * Keeps a Eureka client registered through unrelated changes. Its listener answers every
 * {@link RefreshScopeRefreshedEvent} by going DOWN and registering again, so it hears only of refreshes that rebuilt
 * the client. An old client cancels the registration as it closes, so it must close before the new one starts.
 */
final class Eureka implements BeanPostProcessor {

    static final String PREFIX = "eureka";

    private static final String LISTENER =
            "org.springframework.cloud.netflix.eureka.EurekaDiscoveryClientConfiguration$EurekaClientConfigurationRefresher";

    static boolean owns(@Nullable ScopedInstance instance) {
        for (Class<?> type = instance == null ? null : instance.bean().getClass();
                type != null;
                type = type.getSuperclass()) {
            String name = type.getName();
            if (name.startsWith("org.springframework.cloud.netflix.eureka.")
                    || name.startsWith("com.netflix.appinfo.")
                    || name.startsWith("com.netflix.discovery.")) {
                return true;
            }
        }
        return false;
    }

    @Override
    @SuppressWarnings("unchecked")
    public Object postProcessAfterInitialization(Object bean, String name) {
        return bean.getClass().getName().equals(LISTENER)
                ? new Filter((ApplicationListener<RefreshScopeRefreshedEvent>) bean)
                : bean;
    }

    private record Filter(ApplicationListener<RefreshScopeRefreshedEvent> listener)
            implements ApplicationListener<RefreshScopeRefreshedEvent> {

        @Override
        public void onApplicationEvent(RefreshScopeRefreshedEvent event) {
            if (!(event instanceof Events.ScopeRefreshed own) || own.eurekaRebuilt()) {
                listener.onApplicationEvent(event);
            }
        }
    }
}
