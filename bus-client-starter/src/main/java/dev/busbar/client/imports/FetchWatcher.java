package dev.busbar.client.imports;

import dev.busbar.bus.checkin.CheckIn;
import java.io.IOException;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/** Marks the stock client's reads as a starter node's, and notes how they fail, which the stock client keeps to itself. */
final class FetchWatcher implements ClientHttpRequestInterceptor {

    private volatile boolean unreachable;
    private volatile int refusal;

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        request.getHeaders().set(CheckIn.NODE_HEADER, "true");
        try {
            ClientHttpResponse response = execution.execute(request, body);
            int status = response.getStatusCode().value();
            if (status >= 502 && status <= 504) {
                unreachable = true;
            } else if (status >= 400) {
                refusal = status;
            }
            return response;
        } catch (IOException e) {
            unreachable = true;
            throw e;
        }
    }

    void reset() {
        unreachable = false;
        refusal = 0;
    }

    /** Whether no server was there to answer. One that refuses the node's token has answered. */
    boolean wasUnreachable() {
        return unreachable && (refusal == 0 || refusal == 404);
    }

    String describeFailure() {
        return wasUnreachable()
                ? "the config server is unreachable"
                : refusal == 0
                        ? "the config server's answer could not be read"
                        : "the config server answered " + refusal;
    }
}
