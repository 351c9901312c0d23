package dev.busbar.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.util.UriComponentsBuilder;
import org.springframework.web.util.UriUtils;

/** Reads query parameters without the servlet API, which would consume a form body to look for them. */
public final class Query {

    private Query() {}

    /** The parameter's value, or a 400 if it is given twice. */
    public static Optional<String> parameter(HttpServletRequest request, String name) {
        List<String> values = UriComponentsBuilder.newInstance()
                .query(request.getQueryString())
                .build()
                .getQueryParams()
                .getOrDefault(name, List.of());
        if (values.size() > 1) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, name + " may be given only once");
        }
        try {
            return values.isEmpty()
                    ? Optional.empty()
                    : Optional.of(UriUtils.decode(requireNonNullElse(values.get(0), ""), UTF_8));
        } catch (IllegalArgumentException e) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, name + " has a '%' that starts no escape");
        }
    }
}
