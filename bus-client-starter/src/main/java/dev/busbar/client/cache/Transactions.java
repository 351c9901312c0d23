package dev.busbar.client.cache;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Defers work to the end of the thread's transaction, if Spring's transactions are on the class path. */
final class Transactions {

    private static final boolean PRESENT = ClassUtils.isPresent(
            "org.springframework.transaction.support.TransactionSynchronizationManager",
            Transactions.class.getClassLoader());

    /** How a transaction ended. */
    enum End {
        COMMITTED,
        ROLLED_BACK,
        /** Some or all of its work may have been committed. */
        IN_DOUBT
    }

    /** What waits for the end of one transaction. */
    interface Work {

        /** A rollback to a savepoint has undone some of what was done so far. */
        void partlyUndone();

        void end(End end);
    }

    private Transactions() {}

    /** The owner's work in the thread's transaction, which the first call makes; none outside a transaction. */
    static <W extends Work> @Nullable W deferred(Object owner, Class<W> type, Supplier<W> first) {
        return PRESENT ? type.cast(AtEnd.workOf(owner, first)) : null;
    }

    /** It uses {@code afterCompletion}, which still runs for work that another callback defers after the commit. */
    private static final class AtEnd implements TransactionSynchronization {

        private final Object owner;
        private final Work work;

        private AtEnd(Object owner, Work work) {
            this.owner = owner;
            this.work = work;
        }

        static @Nullable Work workOf(Object owner, Supplier<? extends Work> first) {
            if (!TransactionSynchronizationManager.isSynchronizationActive()
                    || !TransactionSynchronizationManager.isActualTransactionActive()) {
                return null;
            }
            // A bound resource would be found sooner, but also by a transaction that a completion callback starts.
            for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
                if (each instanceof AtEnd known && known.owner.equals(owner)) {
                    return known.work;
                }
            }
            Work work = first.get();
            TransactionSynchronizationManager.registerSynchronization(new AtEnd(owner, work));
            return work;
        }

        @Override
        public void savepointRollback(Object savepoint) {
            work.partlyUndone();
        }

        @Override
        public void afterCompletion(int status) {
            work.end(
                    switch (status) {
                        case STATUS_COMMITTED -> End.COMMITTED;
                        case STATUS_ROLLED_BACK -> End.ROLLED_BACK;
                        default -> End.IN_DOUBT;
                    });
        }
    }
}
