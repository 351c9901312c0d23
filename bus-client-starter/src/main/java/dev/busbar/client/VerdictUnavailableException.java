package dev.busbar.client;

/** An event was published, but the server could not say what became of it. */
public class VerdictUnavailableException extends RuntimeException {

    public VerdictUnavailableException(String type, Throwable cause) {
        super(type + " was published, but there is no verdict: " + cause.getMessage(), cause);
    }
}
