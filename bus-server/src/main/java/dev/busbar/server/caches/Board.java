package dev.busbar.server.caches;

import dev.busbar.bus.eviction.Watermark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest posting of each publisher, in the order of change, so that a node can be told what is new to it. */
final class Board {

    private final NavigableMap<Long, Entry> byVersion = new TreeMap<>();
    private final Map<String, Entry> byPublisher = new HashMap<>();

    @Nullable
    Posting of(String publisher) {
        Entry entry = byPublisher.get(publisher);
        return entry == null ? null : entry.posting();
    }

    void post(Posting posting, long version, long now) {
        Entry entry = new Entry(posting, version, now);
        Entry replaced = byPublisher.put(posting.publisher(), entry);
        if (replaced != null) {
            byVersion.remove(replaced.version());
        }
        byVersion.put(version, entry);
    }

    /** The watermarks that were posted after a version, each with its present age. */
    Stream<Watermark> after(long version, Predicate<Posting> wanted, long now) {
        return byVersion.tailMap(version, false).values().stream()
                .filter(entry -> wanted.test(entry.posting()))
                .flatMap(entry -> entry.posting().watermarks().stream().map(mark -> mark.olderBy(now - entry.at())));
    }

    /** Removes the postings from before a time, and the oldest beyond a number. */
    List<Posting> trim(long oldest, int max) {
        List<Posting> removed = new ArrayList<>();
        while (!byVersion.isEmpty()
                && (byVersion.size() > max || byVersion.firstEntry().getValue().at() < oldest)) {
            Posting posting = byVersion.pollFirstEntry().getValue().posting();
            byPublisher.remove(posting.publisher());
            removed.add(posting);
        }
        return removed;
    }

    boolean isEmpty() {
        return byVersion.isEmpty();
    }

    /** @param at in milliseconds of this process's own time */
    private record Entry(Posting posting, long version, long at) {}
}
