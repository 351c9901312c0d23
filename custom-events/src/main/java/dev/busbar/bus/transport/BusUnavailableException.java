package dev.busbar.bus.transport;

import org.springframework.core.NestedExceptionUtils;

/** A message could not be handed to the broker. */
public class BusUnavailableException extends RuntimeException {

    BusUnavailableException(String destination, Throwable cause) {
        super(
                "Could not send to '" + destination + "'. Is the broker running and reachable? The cause: "
                        + NestedExceptionUtils.getMostSpecificCause(cause),
                cause);
    }
}
