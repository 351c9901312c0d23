package dev.busbar.client.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class CacheTransactionTest extends PairTest {

    private final TransactionTemplate transactions =
            new TransactionTemplate(new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));

    @ParameterizedTest
    @ValueSource(strings = {"caffeine", "jcache-transactional"})
    void theBroadcastWaitsForTheCommit(String kind) {
        start("kind=" + kind);
        fill(reader, 1, 2, 3);

        transactions.executeWithoutResult(transaction -> {
            catalog(writer).evict(1);
            catalog(writer).put(2, () -> "new");
            assertThat(numbered(writer)).isZero();
        });
        settle();

        assertThat(cached(reader, 1, 2, 3)).containsExactly(3);
        assertThat(items(writer).get(2, String.class)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"caffeine", "jcache-transactional"})
    void aRollbackSendsNothingAndLeavesNoUncommittedValue(String kind) {
        start("kind=" + kind);

        transactions.executeWithoutResult(transaction -> {
            catalog(writer).evictAll();
            catalog(writer).put(2, () -> "uncommitted");
            transaction.setRollbackOnly();
        });

        assertThat(numbered(writer)).isZero();
        assertThat(cached(writer, 2)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"caffeine", "jcache-transactional"})
    void theLastWriteOfAKeyWins(String kind) {
        start("kind=" + kind);
        fill(reader, 1);

        transactions.executeWithoutResult(transaction -> {
            catalog(writer).put(1, () -> "first");
            catalog(writer).put(1, () -> "second");
            catalog(writer).put(1, () -> "last");
        });
        settle();

        assertThat(items(writer).get(1, String.class)).isEqualTo("last");
        assertThat(cached(reader, 1)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"caffeine", "jcache-transactional"})
    void aWriteOutlastsAnEarlierClearButNotALaterEviction(String kind) {
        start("kind=" + kind);

        transactions.executeWithoutResult(transaction -> {
            catalog(writer).replaceAll(1, () -> "new");
            catalog(writer).put(2, () -> "new");
            catalog(writer).evict(2);
        });

        assertThat(items(writer).get(1, String.class)).isEqualTo("new");
        assertThat(cached(writer, 2)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"caffeine", "jcache-transactional"})
    void writesThatAnotherNodeOvertakesBeforeTheCommitAreNotKept(String kind) {
        start("kind=" + kind);

        transactions.executeWithoutResult(transaction -> {
            catalog(reader).put(1, () -> "first");
            catalog(reader).put(1, () -> "second");
            CompletableFuture.runAsync(() -> catalog(writer).evict(1)).join();
            settle();
        });

        assertThat(cached(reader, 1)).isEmpty();
    }

    @Test
    void anInnerTransactionEndsOnItsOwn() {
        start();
        TransactionTemplate inner = new TransactionTemplate(transactions.getTransactionManager());
        inner.setPropagationBehavior(TransactionTemplate.PROPAGATION_REQUIRES_NEW);

        transactions.executeWithoutResult(transaction -> {
            catalog(writer).put(1, () -> "uncommitted");
            inner.executeWithoutResult(own -> catalog(writer).put(2, () -> "committed"));
            transaction.setRollbackOnly();
        });

        assertThat(numbered(writer)).isOne();
        assertThat(cached(writer, 1, 2)).containsExactly(2);
    }

    @Test
    void whatAnotherThreadLoadsBeforeTheCommitIsEvictedAfterIt() {
        start();

        transactions.executeWithoutResult(transaction -> {
            catalog(writer).evict(1);
            CompletableFuture.runAsync(() -> fill(writer, 1)).join();
            assertThat(cached(writer, 1)).hasSize(1);
        });

        assertThat(cached(writer, 1)).isEmpty();
    }

    @Test
    void aPutThatASavepointUndidIsNotKept() {
        start();

        transactions.executeWithoutResult(transaction -> {
            Object savepoint = transaction.createSavepoint();
            catalog(writer).put(1, () -> "undone");
            transaction.rollbackToSavepoint(savepoint);
        });

        assertThat(cached(writer, 1)).isEmpty();
    }

    @Test
    void anEvictionMadeByACallbackAfterTheCommitIsSent() {
        start();

        transactions.executeWithoutResult(transaction ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        catalog(writer).evict(1);
                    }

                    @Override
                    public void afterCompletion(int status) {
                        catalog(writer).evict(2);
                    }
                }));

        assertThat(numbered(writer)).isEqualTo(2);
    }
}
