package dev.busbar.client.checkin;

import dev.busbar.bus.message.BusJson;
import dev.busbar.client.imports.ServerAddress;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import tools.jackson.core.JacksonException;

/** Calls the server with the node's token. With several servers it stays with one until that fails. */
final class ServerClient {

    private final ServerAddress server;
    private final ClientHttpRequestFactory requests;
    private volatile List<ServerAddress.Endpoint> endpoints = List.of();
    private volatile int preferred;

    ServerClient(ServerAddress server) {
        this.server = server;
        this.requests = server.requests();
    }

    /** Posts the body, or without one makes a GET. */
    <T> T call(String path, @Nullable Object body, Class<T> replyType) throws IOException {
        List<ServerAddress.Endpoint> known = endpoints.isEmpty() ? server.endpoints() : endpoints;
        IOException failure = new IOException("No config server is known");
        int first = preferred;
        for (int tried = 0; tried < known.size(); tried++) {
            int index = (first + tried) % known.size();
            try {
                T reply = call(known.get(index), path, body, replyType);
                endpoints = known;
                preferred = index;
                return reply;
            } catch (IOException e) {
                failure = e;
            }
        }
        // Discovery may know of other servers by now.
        endpoints = List.of();
        throw failure;
    }

    private <T> T call(ServerAddress.Endpoint endpoint, String path, @Nullable Object body, Class<T> replyType)
            throws IOException {
        ClientHttpRequest request = requests.createRequest(
                URI.create(endpoint.uri() + path), body == null ? HttpMethod.GET : HttpMethod.POST);
        if (endpoint.authorization() != null) {
            request.getHeaders().set(HttpHeaders.AUTHORIZATION, endpoint.authorization());
        }
        if (body != null) {
            request.getHeaders().setContentType(MediaType.APPLICATION_JSON);
            request.getBody().write(BusJson.MAPPER.writeValueAsBytes(body));
        }
        try (ClientHttpResponse response = request.execute()) {
            int status = response.getStatusCode().value();
            if (status != 200) {
                throw new IOException(endpoint + " answered " + status
                        + switch (status) {
                            case 401, 403 -> ", so the node's credential is not a node token for its config";
                            case 404, 405 -> ", so it is not a Busbar server";
                            default -> "";
                        });
            }
            return BusJson.MAPPER.readValue(response.getBody().readAllBytes(), replyType);
        } catch (JacksonException e) {
            // The exception's text can quote config.
            throw new IOException(endpoint + " sent an answer that the node cannot read");
        }
    }
}
