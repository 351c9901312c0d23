package dev.busbar.bus.checkin;

import java.util.Comparator;

/** Orders targets. The sequence grows with every change, and the epoch whenever a server finds that it lost history. */
public record Position(long epoch, long sequence) implements Comparable<Position> {

    /** Where a node stands before its first target. */
    public static final Position START = new Position(0, 0);

    private static final Comparator<Position> ORDER =
            Comparator.comparingLong(Position::epoch).thenComparingLong(Position::sequence);

    @Override
    public int compareTo(Position other) {
        return ORDER.compare(this, other);
    }

    public boolean isAfter(Position other) {
        return compareTo(other) > 0;
    }
}
