package dev.busbar.bus.receipt;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * The outcome of one piece of work, with its details.
 *
 * @param keys the config keys that changed
 * @param restart the changed keys that take effect only after a restart
 * @param problems why the work was rejected or failed
 */
public record Result(Outcome outcome, List<String> keys, List<String> restart, List<Problem> problems) {

    public Result {
        requireNonNull(outcome, "outcome");
        keys = List.copyOf(keys);
        restart = List.copyOf(restart);
        problems = List.copyOf(problems);
    }

    /** A result that has no keys. */
    public static Result of(Outcome outcome, Problem... problems) {
        return new Result(outcome, List.of(), List.of(), List.of(problems));
    }
}
