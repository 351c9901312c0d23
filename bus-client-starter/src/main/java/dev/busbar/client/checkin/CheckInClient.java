package dev.busbar.client.checkin;

import dev.busbar.bus.checkin.CheckIn;
import dev.busbar.bus.message.BusJson;
import dev.busbar.client.imports.ServerAddress;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import tools.jackson.core.JacksonException;

/** Posts check-ins. With several servers it stays with one until that fails. */
final class CheckInClient {

    private final ServerAddress server;
    private final ClientHttpRequestFactory requests;
    private List<ServerAddress.Endpoint> endpoints = List.of();
    private int preferred;

    CheckInClient(ServerAddress server) {
        this.server = server;
        this.requests = server.requests();
    }

    CheckIn.Reply post(CheckIn checkIn) throws IOException {
        byte[] body = BusJson.MAPPER.writeValueAsBytes(checkIn);
        if (endpoints.isEmpty()) {
            endpoints = server.endpoints();
        }
        IOException failure = new IOException("No config server is known");
        for (int tried = 0; tried < endpoints.size(); tried++, preferred++) {
            preferred %= endpoints.size();
            try {
                return post(endpoints.get(preferred), body);
            } catch (IOException e) {
                failure = e;
            }
        }
        // Discovery may know of other servers by now.
        endpoints = List.of();
        throw failure;
    }

    private CheckIn.Reply post(ServerAddress.Endpoint endpoint, byte[] body) throws IOException {
        ClientHttpRequest request = requests.createRequest(URI.create(endpoint.uri() + CheckIn.PATH), HttpMethod.POST);
        request.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        if (endpoint.authorization() != null) {
            request.getHeaders().set(HttpHeaders.AUTHORIZATION, endpoint.authorization());
        }
        request.getBody().write(body);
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
            return BusJson.MAPPER.readValue(response.getBody().readAllBytes(), CheckIn.Reply.class);
        } catch (JacksonException e) {
            // The exception's text can quote config.
            throw new IOException(endpoint + " sent an answer that is not a check-in's reply");
        }
    }
}
