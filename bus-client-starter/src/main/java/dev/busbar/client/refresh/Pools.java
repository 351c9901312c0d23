package dev.busbar.client.refresh;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.pool.HikariPool;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What a connection pool needs beyond other beans: its work goes on after the call that lent a connection. */
final class Pools {

    private static final boolean HIKARI =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", Pools.class.getClassLoader());
    private static final boolean TRANSACTIONS = ClassUtils.isPresent(
            "org.springframework.transaction.support.TransactionSynchronizationManager", Pools.class.getClassLoader());

    private Pools() {}

    static boolean hasConnectionsOut(Object bean) {
        return HIKARI && Hikari.hasConnectionsOut(bean);
    }

    /** Starts a new pool if the one that it replaces is running, so that a wrong password shows before the swap. */
    static void startLike(Object old, Object fresh) {
        if (HIKARI) {
            Hikari.startLike(old, fresh);
        }
    }

    /** Registers a running pool's metrics and MBeans again, after a pool of the same name has taken them with it. */
    static void reattach(Object bean) {
        if (HIKARI) {
            Hikari.reattach(bean);
        }
    }

    /** The objects to which this thread's transaction has bound a resource. */
    static Set<Object> inTransaction() {
        return TRANSACTIONS ? TransactionSynchronizationManager.getResourceMap().keySet() : Set.of();
    }

    /** Kept apart, since HikariCP is optional. */
    private static final class Hikari {

        static boolean hasConnectionsOut(Object bean) {
            HikariPoolMXBean pool = poolOf(bean);
            return pool != null && pool.getActiveConnections() > 0;
        }

        static void startLike(Object old, Object fresh) {
            try {
                if (poolOf(old) != null && fresh instanceof DataSource source) {
                    source.getConnection().close();
                }
            } catch (SQLException e) {
                throw new IllegalStateException("The new pool cannot connect", e);
            }
        }

        static void reattach(Object bean) {
            if (!(bean instanceof HikariDataSource source)
                    || !(source.getHikariPoolMXBean() instanceof HikariPool pool)) {
                return;
            }
            if (source.getMetricsTrackerFactory() != null) {
                pool.setMetricsTrackerFactory(source.getMetricsTrackerFactory());
            } else if (source.getMetricRegistry() != null) {
                pool.setMetricRegistry(source.getMetricRegistry());
            }
            if (source.isRegisterMbeans()) {
                register(source.getHikariConfigMXBean(), "PoolConfig (" + source.getPoolName() + ")");
                register(pool, "Pool (" + source.getPoolName() + ")");
            }
        }

        private static void register(Object mbean, String type) {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            try {
                ObjectName name = new ObjectName("com.zaxxer.hikari:type=" + type);
                if (!server.isRegistered(name)) {
                    server.registerMBean(mbean, name);
                }
            } catch (JMException e) {
                LogFactory.getLog(Pools.class).warn("Could not register the MBean " + type, e);
            }
        }

        private static @Nullable HikariPoolMXBean poolOf(Object bean) {
            try {
                return bean instanceof DataSource source && source.isWrapperFor(HikariDataSource.class)
                        ? source.unwrap(HikariDataSource.class).getHikariPoolMXBean()
                        : null;
            } catch (SQLException | RuntimeException cannotUnwrap) {
                return null;
            }
        }
    }
}
