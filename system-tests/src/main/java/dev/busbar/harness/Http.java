package dev.busbar.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Calls to one server, with fixed headers.
 *
 * @param headers names and values in turn
 */
public record Http(String base, List<String> headers) {

    public static final JsonMapper JSON = JsonMapper.shared();

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public static Http to(int port) {
        return new Http("http://127.0.0.1:" + port, List.of());
    }

    public Http with(String name, String value) {
        return new Http(
                base, Stream.concat(headers.stream(), Stream.of(name, value)).toList());
    }

    public Http as(String token) {
        return with("Authorization", "Bearer " + token);
    }

    public Reply get(String path) {
        return send("GET", path, HttpRequest.BodyPublishers.noBody());
    }

    public Reply post(String path) {
        return post(path, "");
    }

    public Reply post(String path, String body) {
        return send("POST", path, HttpRequest.BodyPublishers.ofString(body));
    }

    public Reply send(String method, String path, HttpRequest.BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .method(method, body)
                .timeout(Duration.ofMinutes(5));
        if (!headers.isEmpty()) {
            request.headers(headers.toArray(String[]::new));
        }
        return new Reply(Io.call(() -> CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofByteArray())));
    }

    /** An answer. */
    public record Reply(HttpResponse<byte[]> response) {

        public int status() {
            return response.statusCode();
        }

        public String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }

        public String text() {
            return new String(response.body(), UTF_8);
        }

        public JsonNode json() {
            return JSON.readTree(response.body());
        }

        @Override
        public String toString() {
            return status() + " " + text();
        }
    }
}
