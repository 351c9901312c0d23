package dev.busbar.client.events;

import dev.busbar.bus.checkin.VerdictRequest;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.transport.Threads;
import dev.busbar.client.Verdict;
import dev.busbar.client.VerdictUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.ObjectProvider;

/** Waits for verdicts on a few threads. Each wait is short and then queues again, so a silent node delays no other verdict for long. */
final class PendingVerdicts {

    private static final int THREADS = 8;
    private static final Duration TURN = Duration.ofSeconds(1);

    private final ObjectProvider<VerdictSource> server;
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            THREADS, THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), Threads.named("busbar-verdict"));

    /** Its threads end by themselves once they are idle. */
    PendingVerdicts(ObjectProvider<VerdictSource> server) {
        this.server = server;
        threads.allowCoreThreadTimeOut(true);
    }

    String expect(Envelope event) throws IOException {
        VerdictSource source = server.getIfAvailable();
        if (source == null) {
            throw new IOException("The application imports no config from a Busbar server");
        }
        return source.expect(new VerdictRequest(event.type(), event.origin(), event.destination()));
    }

    CompletableFuture<Verdict> await(String type, String id, Duration wait) {
        CompletableFuture<Verdict> verdict = new CompletableFuture<>();
        poll(type, id, System.nanoTime() + wait.toNanos(), verdict);
        return verdict;
    }

    private void poll(String type, String id, long deadline, CompletableFuture<Verdict> result) {
        threads.execute(() -> {
            try {
                long left = Math.max(0, deadline - System.nanoTime());
                Verdict verdict = server.getObject().await(id, Duration.ofNanos(Math.min(left, TURN.toNanos())));
                if (verdict.complete() || deadline - System.nanoTime() <= 0) {
                    result.complete(verdict);
                } else if (!result.isCancelled()) {
                    poll(type, id, deadline, result);
                }
            } catch (IOException | RuntimeException e) {
                result.completeExceptionally(new VerdictUnavailableException(type, e));
            }
        });
    }
}
