package dev.busbar.server.http;

import dev.busbar.bus.message.BusJson;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.exc.ValueInstantiationException;

/** Reads a JSON request body of bounded size, whatever content type the caller named: curl's default is a form. */
public final class JsonBodies {

    private JsonBodies() {}

    /** Reads the body, or answers 400 or 413. An error gives the place of the fault and never the body's text. */
    public static <T> T read(HttpServletRequest request, Class<T> type, int maxBytes) throws IOException {
        byte[] body = request.getInputStream().readNBytes(maxBytes + 1);
        if (body.length > maxBytes) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE, "The body may have at most " + maxBytes + " bytes");
        }
        try {
            T value = BusJson.MAPPER.readValue(body, type);
            if (value == null) {
                throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The body must be a JSON object");
            }
            return value;
        } catch (JacksonException e) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, describe(e));
        }
    }

    private static String describe(JacksonException e) {
        if (e instanceof StreamConstraintsException) {
            return "The body nests deeper than " + BusJson.MAX_DEPTH + " levels, or has too long a name or number";
        }
        if (e instanceof ValueInstantiationException && e.getCause() instanceof NullPointerException missing) {
            return "The body lacks the field '" + missing.getMessage() + "', or has a null in a list";
        }
        if (e instanceof DatabindException) {
            return e.getPath().isEmpty()
                    ? "The body must be one JSON object"
                    : "The field '" + e.getPath().get(0).getPropertyName() + "' has the wrong type";
        }
        TokenStreamLocation at = e.getLocation();
        return "The body is not valid JSON"
                + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr());
    }
}
