package dev.busbar.client.refresh;

import dev.busbar.bus.transport.Threads;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanFactory;
import org.springframework.scheduling.annotation.ScheduledAnnotationBeanPostProcessor;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.TaskExecutionOutcome;

/** Closes replaced instances once their calls, their scheduled runs and their connections have finished. */
final class Drain {

    private static final Log log = LogFactory.getLog(Drain.class);
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final long POLL_NANOS = Duration.ofMillis(10).toNanos();

    private final Set<ScopedInstance> draining = ConcurrentHashMap.newKeySet();
    private final AbstractBeanFactory beanFactory;
    private final Timeout timeout;
    private volatile boolean finished;

    Drain(AbstractBeanFactory beanFactory, Timeout timeout) {
        this.beanFactory = beanFactory;
        this.timeout = timeout;
    }

    /** How long an instance may take to drain. */
    interface Timeout {
        Duration get();
    }

    /** Closes the instance at once if it is idle, and otherwise in the background. */
    void retire(String name, ScopedInstance instance, Runnable afterwards) {
        List<ScheduledTask> tasks = unschedule(name, instance);
        if (tryClose(instance, tasks)) {
            afterwards.run();
            return;
        }
        draining.add(instance);
        Duration limit = timeout.get();
        inBackground(name, () -> {
            await(name, instance, tasks, limit);
            if (!finished) {
                afterwards.run();
            }
        });
    }

    /** Runs a step at once if no call is running on the instance, and otherwise at the first moment when none is. */
    void whenIdle(String name, ScopedInstance instance, Runnable step) {
        if (instance.isIdle()) {
            step.run();
            return;
        }
        long deadline = System.nanoTime() + timeout.get().toNanos();
        inBackground(name, () -> {
            while (!finished && !instance.isIdle() && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            if (!finished) {
                step.run();
            }
        });
    }

    private static void inBackground(String name, Runnable work) {
        Threads.named("busbar-drain-" + name).newThread(work).start();
    }

    /** Closes the instance before returning, with a short wait for its work. */
    void close(String name, ScopedInstance instance) {
        draining.add(instance);
        await(name, instance, unschedule(name, instance), PATIENCE);
    }

    /** Closes whatever is still draining. */
    void finish() {
        finished = true;
        draining.forEach(ScopedInstance::close);
        draining.clear();
    }

    private void await(String name, ScopedInstance instance, List<ScheduledTask> tasks, Duration limit) {
        long start = System.nanoTime();
        while (draining.contains(instance) && !tryClose(instance, tasks)) {
            if (System.nanoTime() - start > limit.toNanos()
                    || Thread.currentThread().isInterrupted()) {
                log.warn("Closing the old instance of '" + name + "', which is still in use after " + limit);
                instance.close();
                break;
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        draining.remove(instance);
    }

    private static boolean tryClose(ScopedInstance instance, List<ScheduledTask> tasks) {
        return instance.closeUnless(() -> Pools.hasConnectionsOut(instance.bean())
                || tasks.stream()
                        .anyMatch(
                                task -> task.getTask().getLastExecutionOutcome().status()
                                        == TaskExecutionOutcome.Status.STARTED));
    }

    /** Cancels the instance's {@code @Scheduled} tasks, which bypass its proxy, and returns them. */
    private List<ScheduledTask> unschedule(String name, ScopedInstance instance) {
        Object bean = instance.bean();
        for (Object target = bean; target != null; target = AopProxyUtils.getSingletonTarget(target)) {
            bean = target;
        }
        for (BeanPostProcessor processor : beanFactory.getBeanPostProcessors()) {
            if (processor instanceof ScheduledAnnotationBeanPostProcessor scheduler
                    && scheduler.requiresDestruction(bean)) {
                Set<ScheduledTask> tasks = new HashSet<>(scheduler.getScheduledTasks());
                scheduler.postProcessBeforeDestruction(bean, name);
                tasks.removeAll(scheduler.getScheduledTasks());
                return List.copyOf(tasks);
            }
        }
        return List.of();
    }
}
