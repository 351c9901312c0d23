package dev.busbar.server.ledger;

import com.zaxxer.hikari.HikariDataSource;
import dev.busbar.bus.transport.Threads;
import dev.busbar.server.settings.BusbarProperties;
import dev.busbar.server.settings.DataFolderLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.flywaydb.core.Flyway;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.server.ResponseStatusException;

/** The database, and the thread that writes to it. It is separate from {@code spring.datasource}, which the JDBC back end reads. */
@Component
public class Ledger implements AutoCloseable {

    private static final Log log = LogFactory.getLog(Ledger.class);
    private static final int MAX_BACKLOG = 200_000;
    private static final long BATCH_MILLIS = 100;

    private final HikariDataSource database = new HikariDataSource();
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final ScheduledExecutorService writer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("busbar-ledger"));
    private List<Write> backlog = new ArrayList<>();
    private Map<String, Supplier<Write>> latest = new LinkedHashMap<>();
    private boolean failing;

    @SuppressWarnings("FutureReturnValueIgnored")
    Ledger(BusbarProperties settings, DataFolderLock lock) {
        // In WAL mode, NORMAL loses nothing when the process is killed, and does not wait for the disk at each commit.
        database.setJdbcUrl("jdbc:sqlite:" + settings.inDataDir("ledger.db")
                + "?journal_mode=WAL&synchronous=NORMAL&busy_timeout=5000");
        database.setPoolName("ledger");
        database.setMaximumPoolSize(4);
        Flyway.configure()
                .dataSource(database)
                .locations("classpath:ledger/sqlite")
                .load()
                .migrate();
        jdbc = new JdbcTemplate(database);
        transactions = new TransactionTemplate(new JdbcTransactionManager(database));
        writer.scheduleWithFixedDelay(this::writeBacklog, BATCH_MILLIS, BATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Starts a query. It sees what has been flushed. */
    public JdbcClient.StatementSpec query(String sql) {
        return JdbcClient.create(jdbc).sql(sql);
    }

    /** Queues a statement. Statements run in the order of these calls. */
    public synchronized void write(String sql, @Nullable Object... arguments) {
        if (backlog.size() < MAX_BACKLOG) {
            backlog.add(new Write(sql, Arrays.asList(arguments)));
        }
    }

    /** Queues a statement that replaces any other with the same key, and that is built only if it runs. */
    public synchronized void writeLatest(String key, Supplier<Write> write) {
        latest.put(key, write);
    }

    /** Whether records that the bus can produce without limit should be left out, to keep room for the others. */
    public synchronized boolean isBusy() {
        return backlog.size() > MAX_BACKLOG / 4;
    }

    /** Completes, on the writer's thread, once everything queued so far is stored; or fails with a 503. */
    public CompletableFuture<Void> flush() {
        return CompletableFuture.runAsync(
                () -> {
                    if (!writeBacklog()) {
                        throw new ResponseStatusException(
                                HttpStatus.SERVICE_UNAVAILABLE,
                                "The request was carried out, but the ledger could not record it");
                    }
                },
                writer);
    }

    private boolean writeBacklog() {
        List<Write> batch;
        Map<String, Supplier<Write>> replaced;
        synchronized (this) {
            if (backlog.isEmpty() && latest.isEmpty()) {
                return true;
            }
            batch = backlog;
            replaced = latest;
            backlog = new ArrayList<>();
            latest = new LinkedHashMap<>();
        }
        try {
            List<Write> writes = Stream.concat(
                            batch.stream(), replaced.values().stream().map(Supplier::get))
                    .toList();
            transactions.executeWithoutResult(transaction -> execute(writes));
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                log.error("Cannot write to the ledger, and will keep trying", e);
            }
            failing = true;
            putBack(batch, replaced);
        }
        return !failing;
    }

    private void execute(List<Write> writes) {
        for (int from = 0, to; from < writes.size(); from = to) {
            String sql = writes.get(from).sql();
            to = from + 1;
            while (to < writes.size() && writes.get(to).sql().equals(sql)) {
                to++;
            }
            jdbc.batchUpdate(
                    sql,
                    writes.subList(from, to).stream()
                            .map(write -> write.arguments().toArray())
                            .toList());
        }
    }

    private synchronized void putBack(List<Write> batch, Map<String, Supplier<Write>> replaced) {
        backlog.addAll(0, batch);
        replaced.forEach(latest::putIfAbsent);
    }

    @Override
    public void close() {
        try {
            CompletableFuture.runAsync(this::writeBacklog, writer).join();
        } finally {
            writer.shutdown();
            database.close();
        }
    }

    /** One statement with its arguments. */
    public record Write(String sql, List<@Nullable Object> arguments) {}
}
