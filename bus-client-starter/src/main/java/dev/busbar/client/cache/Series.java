package dev.busbar.client.cache;

import java.util.NavigableMap;
import java.util.TreeMap;

/** Which of one publisher's evictions from one cache are accounted for, because they arrived or were repaired. */
final class Series {

    /** Every number up to this one is accounted for. */
    private long settled;

    /** Runs that arrived early: the last number of each, by the number before it. */
    private final NavigableMap<Long, Long> early = new TreeMap<>();

    /** The highest number that is known to exist. */
    private long highest;

    /** Takes note that a number exists. Returns whether that is news, and so means that something is missing. */
    synchronized boolean learnOf(long number) {
        boolean news = number > highest;
        highest = Math.max(highest, number);
        return news;
    }

    synchronized void account(long after, long through) {
        highest = Math.max(highest, through);
        early.merge(after, through, Math::max);
        while (!early.isEmpty() && early.firstKey() <= settled) {
            settled = Math.max(settled, early.pollFirstEntry().getValue());
        }
    }

    synchronized boolean isSettledThrough(long number) {
        return settled >= number;
    }
}
