package dev.busbar.server.git;

import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** A repository cannot be read now. It is never a 404, which a client would take for "no config". */
public class GitUnavailableException extends ResponseStatusException {

    GitUnavailableException(String reason, @Nullable Throwable cause) {
        super(HttpStatus.SERVICE_UNAVAILABLE, reason, cause);
    }
}
