package dev.busbar.server.settings;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** A mistake in the server's set-up, with what to do about it. */
public class SettingsException extends RuntimeException {

    private final String action;

    public SettingsException(String problem, String action, @Nullable Throwable cause) {
        super(problem, cause);
        this.action = action;
    }

    /** Prints the mistake as Spring Boot's failure report, in place of a stack trace. */
    static final class Analyzer extends AbstractFailureAnalyzer<SettingsException> {

        @Override
        protected FailureAnalysis analyze(Throwable failure, SettingsException cause) {
            return new FailureAnalysis(cause.getMessage(), cause.action, cause);
        }
    }
}
