package dev.busbar.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Small helpers for files, ports and waiting. */
public final class Io {

    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private Io() {}

    /** Runs code whose checked exceptions nobody here can handle. */
    public static <T> T call(Callable<T> code) {
        try {
            return code.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static Path write(Path file, String content) {
        return call(() -> {
            Files.createDirectories(requireNonNull(file.getParent()));
            return Files.writeString(file, content);
        });
    }

    public static String read(Path file) {
        return call(() -> new String(Files.readAllBytes(file), UTF_8));
    }

    /** A free port below the range from which the system picks, so that no outgoing connection takes it meanwhile. */
    public static int freePort() {
        return portOrAnother(ThreadLocalRandom.current().nextInt(20_000, 30_000));
    }

    public static int portOrAnother(int wanted) {
        try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.getLoopbackAddress())) {
            return HANDED_OUT.add(socket.getLocalPort()) ? wanted : freePort();
        } catch (IOException taken) {
            return freePort();
        }
    }

    public static boolean accepts(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    /** Polls until the condition holds, and fails if that takes longer than any start-up should. */
    public static void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(10);
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException("Gave up waiting for " + what);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
    }
}
