package dev.busbar.client.events;

import dev.busbar.bus.transport.Threads;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** One thread that works in order. When too many bytes wait, the broker's consumer waits too, so memory stays bounded. */
public final class Lane {

    private static final Log log = LogFactory.getLog(Lane.class);
    private static final int CAPACITY_BYTES = 8 * 1024 * 1024;
    private static final int BYTES_PER_TASK = 500;

    private final Semaphore room = new Semaphore(CAPACITY_BYTES);
    private final ThreadPoolExecutor thread;

    public Lane(String name) {
        thread = new ThreadPoolExecutor(
                1,
                1,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                Threads.named(name),
                new ThreadPoolExecutor.DiscardPolicy());
        thread.allowCoreThreadTimeOut(true);
    }

    public void run(int bytes, Runnable task) {
        int size = bytes + BYTES_PER_TASK;
        room.acquireUninterruptibly(size);
        thread.execute(() -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                log.warn("Could not finish with a bus message", e);
            } finally {
                room.release(size);
            }
        });
    }

    /** Lets what has arrived be handled, but not for long. */
    public void close() throws InterruptedException {
        thread.shutdown();
        thread.awaitTermination(2, TimeUnit.SECONDS);
        room.release(CAPACITY_BYTES);
    }
}
