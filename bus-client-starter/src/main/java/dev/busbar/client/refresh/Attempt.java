package dev.busbar.client.refresh;

import dev.busbar.bus.receipt.Problem;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** One try at a change: the problems found, and the steps that make it live, confirm it or take it back. */
final class Attempt {

    private static final Log log = LogFactory.getLog(Attempt.class);

    private final Config config;
    private final Change change;
    private final Map<Object, Problem> problems = new LinkedHashMap<>();
    private final Set<String> restart = new TreeSet<>();
    private final Set<String> changedBeans = new HashSet<>();
    private final List<Runnable> swaps = new ArrayList<>();
    private final List<Runnable> commits = new ArrayList<>();
    private final Deque<Runnable> undos = new ArrayDeque<>();
    private final List<Runnable> repairs = new ArrayList<>();
    private final Set<String> rebuiltBeans = new HashSet<>();
    private final List<Problem> faults = new ArrayList<>();
    private boolean eurekaRebuilt;

    Attempt(Config config, Change change) {
        this.config = config;
        this.change = change;
    }

    /** The candidate. */
    Config config() {
        return config;
    }

    Change change() {
        return change;
    }

    /** The changed keys that take effect only after a restart. */
    Set<String> restart() {
        return restart;
    }

    /** The singletons whose values the swap has changed. */
    Set<String> changedBeans() {
        return changedBeans;
    }

    /** The refresh-scoped beans for which the swap has built a new instance. */
    Set<String> rebuiltBeans() {
        return rebuiltBeans;
    }

    void markEurekaRebuilt() {
        eurekaRebuilt = true;
    }

    /** Whether the Eureka client was closed, which a rollback cannot take back. */
    boolean eurekaRebuilt() {
        return eurekaRebuilt;
    }

    List<Problem> problems() {
        return List.copyOf(problems.values());
    }

    boolean rejected() {
        return !problems.isEmpty();
    }

    /** Notes a problem. A key is listed once, with its first fault, since later ones tend to follow from it. */
    void reject(Problem problem) {
        String key = problem.key();
        if (key == null) {
            problems.putIfAbsent(problem, problem);
        } else {
            problems.putIfAbsent(
                    Keys.uniform(key),
                    new Problem(
                            key, problem.reason(), problem.source() != null ? problem.source() : config.origin(key)));
        }
    }

    /** Notes that a bean threw, and blames the changed keys among the uniform names that it reads. */
    void reject(String beanName, Set<String> names, Throwable thrown) {
        log.debug("Bean '" + beanName + "' refused the config", thrown);
        Problem problem = Problem.thrown("bean '" + beanName + "'", thrown);
        List<String> keys = change.keysUnder(names);
        if (keys.isEmpty()) {
            reject(problem);
        }
        keys.forEach(key -> reject(new Problem(key, problem.reason(), null)));
    }

    /** Adds a step that changes live state once validation has passed. It may still reject the change. */
    void onSwap(Runnable step) {
        swaps.add(step);
    }

    /** Adds a step for when nothing can reject the change any more. */
    void onCommit(Runnable step) {
        commits.add(step);
    }

    /** Adds a step for a rejection. The last one added runs first. */
    void onRollback(Runnable step) {
        undos.push(step);
    }

    /** Adds a step for a rejection that needs the old config to be back. These run in the order added. */
    void afterRollback(Runnable step) {
        repairs.add(step);
    }

    void swap() {
        for (int i = 0; i < swaps.size() && !rejected(); i++) {
            swaps.get(i).run();
        }
    }

    /** Runs a step that follows from the change. If it throws, the change stays and the fault is noted. */
    void follow(String subject, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            log.debug("After the config changed, " + subject + " threw", e);
            faults.add(Problem.thrown(subject, e));
        }
    }

    List<Problem> faults() {
        return faults;
    }

    /** Commits, or rolls back if there is any problem. */
    void finish() {
        if (!rejected()) {
            commits.forEach(step -> follow("the commit", step));
            return;
        }
        undos.addAll(repairs);
        while (!undos.isEmpty()) {
            try {
                undos.pop().run();
            } catch (RuntimeException e) {
                log.debug("A step of the rollback failed", e);
                reject(Problem.thrown("the rollback", e));
            }
        }
    }
}
