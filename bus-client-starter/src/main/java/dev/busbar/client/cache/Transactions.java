package dev.busbar.client.cache;

import java.util.function.Consumer;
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

    private Transactions() {}

    /** Returns false, and does nothing, outside a transaction. */
    static boolean defer(Consumer<End> work) {
        return PRESENT && AtEnd.register(work);
    }

    /** It uses {@code afterCompletion}, which still runs for work that another callback defers after the commit. */
    private static final class AtEnd implements TransactionSynchronization {

        private final Consumer<End> work;
        private boolean partlyUndone;

        private AtEnd(Consumer<End> work) {
            this.work = work;
        }

        static boolean register(Consumer<End> work) {
            boolean active = TransactionSynchronizationManager.isSynchronizationActive()
                    && TransactionSynchronizationManager.isActualTransactionActive();
            if (active) {
                TransactionSynchronizationManager.registerSynchronization(new AtEnd(work));
            }
            return active;
        }

        @Override
        public void savepointRollback(Object savepoint) {
            partlyUndone = true;
        }

        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_ROLLED_BACK) {
                work.accept(End.ROLLED_BACK);
            } else {
                work.accept(status == STATUS_COMMITTED && !partlyUndone ? End.COMMITTED : End.IN_DOUBT);
            }
        }
    }
}
