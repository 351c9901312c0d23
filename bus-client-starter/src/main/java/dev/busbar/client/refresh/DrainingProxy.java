package dev.busbar.client.refresh;

import java.lang.reflect.Method;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.cloud.context.scope.GenericScope;

/** The proxy of a refresh-scoped bean. It counts calls where Spring Cloud's takes a lock, so none waits for another. */
final class DrainingProxy extends GenericScope.LockedScopedProxyFactoryBean<SafeRefreshScope> {

    private final ScopedBeans beans;
    private String target = "";

    DrainingProxy(SafeRefreshScope scope) {
        super(scope);
        this.beans = scope.beans();
    }

    @Override
    public void setTargetBeanName(String name) {
        super.setTargetBeanName(name);
        this.target = name;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Method method = invocation.getMethod();
        if (method.getDeclaringClass() == ScopedObject.class) {
            // Spring files a transaction's connection under the target, so a running one has to find the same target.
            Object held = method.getName().equals("getTargetObject") ? beans.inTransaction(target) : null;
            return held != null ? held : invocation.proceed();
        }
        ScopedInstance instance = beans.enter(target);
        Object result = null;
        try {
            Object bean = instance.bean();
            // The proxy chose its target a moment ago, and a refresh may have replaced it since.
            result = bean instanceof FactoryBean || Identity.same(bean, invocation.getThis())
                    ? invocation.proceed()
                    : AopUtils.invokeJoinpointUsingReflection(bean, method, invocation.getArguments());
            return result;
        } finally {
            // An asynchronous call has only begun when it returns.
            if (result instanceof CompletionStage<?> work) {
                work.whenComplete((value, failure) -> instance.leave());
            } else {
                instance.leave();
            }
        }
    }
}
