package dev.busbar.system;

import dev.busbar.harness.Io;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback link that a test can cut, or leave open but silent. */
final class Relay implements AutoCloseable {

    private final ServerSocket listener =
            Io.call(() -> new ServerSocket(Io.freePort(), 50, InetAddress.getLoopbackAddress()));
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile int target;
    private volatile State state = State.OPEN;

    Relay(int target) {
        this.target = target;
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                connections.incrementAndGet();
                sockets.add(client);
                threads.submit(() -> serve(client));
            }
        });
    }

    private Void serve(Socket client) throws IOException {
        if (state == State.SILENT) {
            return null;
        }
        try (client;
                Socket server = state == State.OPEN ? new Socket(InetAddress.getLoopbackAddress(), target) : null) {
            if (server != null) {
                sockets.add(server);
                threads.submit(() -> {
                    try (client) {
                        return server.getInputStream().transferTo(client.getOutputStream());
                    }
                });
                client.getInputStream().transferTo(server.getOutputStream());
            }
        }
        return null;
    }

    int port() {
        return listener.getLocalPort();
    }

    int connections() {
        return connections.get();
    }

    /** Drops every connection, and treats new ones according to the state. */
    void set(State next) {
        state = next;
        for (Socket socket : List.copyOf(sockets)) {
            sockets.remove(socket);
            Io.call(() -> {
                socket.close();
                return null;
            });
        }
    }

    /** Sends new connections elsewhere, as a load balancer would. */
    void switchTo(int port) {
        target = port;
        set(State.OPEN);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        set(State.CUT);
        threads.shutdownNow();
    }

    enum State {
        OPEN,
        CUT,
        SILENT
    }
}
