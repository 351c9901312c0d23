package dev.busbar.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.busbar.harness.GitRepo;
import dev.busbar.harness.Io;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** An HTTP server on loopback that answers from a function. */
record MockServer(HttpServer server) implements AutoCloseable {

    static MockServer answering(Function<HttpExchange, Answer> answers) {
        return on(Io.call(HttpServer::create), answers);
    }

    static MockServer on(HttpServer server, Function<HttpExchange, Answer> answers) {
        server.createContext("/", exchange -> {
            Answer answer = answers.apply(exchange);
            exchange.getResponseHeaders().putIfAbsent("Content-Type", List.of("application/json"));
            exchange.sendResponseHeaders(answer.status(), answer.body().length == 0 ? -1 : answer.body().length);
            exchange.getResponseBody().write(answer.body());
            exchange.close();
        });
        server.setExecutor(Executors.newCachedThreadPool());
        Io.call(() -> {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), Io.freePort()), 0);
            return null;
        });
        server.start();
        return new MockServer(server);
    }

    /** Serves the repositories below a folder by git's plain HTTP protocol. */
    static Answer git(Path folder, HttpExchange exchange) {
        String path = exchange.getRequestURI().getPath().substring(1);
        Path repository = folder.resolve(path.substring(0, path.indexOf('/')));
        if (path.endsWith("/info/refs") && Files.isDirectory(repository)) {
            new GitRepo(repository).git("update-server-info");
        }
        Path file = repository.resolve(".git").resolve(path.substring(path.indexOf('/') + 1));
        return Files.isRegularFile(file)
                ? new Answer(200, Io.call(() -> Files.readAllBytes(file)))
                : Answer.of(404, "");
    }

    int port() {
        return server.getAddress().getPort();
    }

    String uri() {
        return "http://127.0.0.1:" + port();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    record Answer(int status, byte[] body) {

        static Answer of(int status, String body) {
            return new Answer(status, body.getBytes(UTF_8));
        }
    }
}
