package dev.busbar.client.imports;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;

/** A refresh that the application asked for itself did not go through. Its message names keys and never values. */
public class RefreshRefusedException extends RuntimeException {

    RefreshRefusedException(Result result) {
        super("The refresh "
                + (result.outcome() == Outcome.REJECTED ? "was rejected, and the old config stays: " : "failed: ")
                + result.problems());
    }
}
