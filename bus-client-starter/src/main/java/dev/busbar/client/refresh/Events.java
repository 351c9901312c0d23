package dev.busbar.client.refresh;

import java.util.Set;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationContext;

/** Spring Cloud's refresh events, marked as published by the engine after it has done the work. */
final class Events {

    private Events() {}

    /** The beans are already rebound, so the rebinder has nothing to do. */
    static final class EnvironmentChanged extends EnvironmentChangeEvent {

        EnvironmentChanged(ApplicationContext context, Set<String> keys) {
            super(context, keys);
        }
    }

    /** Says whether the Eureka client is among the rebuilt beans. */
    static final class ScopeRefreshed extends RefreshScopeRefreshedEvent {

        private final boolean eurekaRebuilt;

        ScopeRefreshed(String name, boolean eurekaRebuilt) {
            super(name);
            this.eurekaRebuilt = eurekaRebuilt;
        }

        boolean eurekaRebuilt() {
            return eurekaRebuilt;
        }
    }
}
