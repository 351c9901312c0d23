package dev.busbar.client.checkin;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses that double up to a limit. Each is shortened at random, so that a fleet does not retry in step. */
final class Backoff {

    private static final long FIRST_MILLIS = 500;

    private long millis = FIRST_MILLIS;

    Duration next(Duration limit) {
        long pause = Math.min(millis, limit.toMillis());
        millis = pause * 2;
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(pause / 2, pause + 1));
    }

    void reset() {
        millis = FIRST_MILLIS;
    }
}
