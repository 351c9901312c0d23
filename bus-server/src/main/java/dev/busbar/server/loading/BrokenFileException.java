package dev.busbar.server.loading;

import dev.busbar.bus.receipt.Problem;

/** A file that cannot be parsed. It has no cause, since a parser's message quotes the file. */
final class BrokenFileException extends RuntimeException {

    private final transient Problem problem;

    BrokenFileException(Problem problem) {
        super(problem.toString());
        this.problem = problem;
    }

    Problem problem() {
        return problem;
    }
}
