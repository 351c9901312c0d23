package dev.busbar.server.config;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.message.Destinations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** The sets that were read by anything but a starter node. These may be stock clients, which send no receipts. */
@Component
public class StockReaders {

    private final Cache<ConfigSet, Boolean> sets = Caffeine.newBuilder()
            .maximumSize(2_000)
            .expireAfterWrite(Duration.ofDays(7))
            .executor(Runnable::run)
            .build();

    /** Records a read. {@code byClient} says that it came in the media type of Spring's config client. */
    void record(ConfigSet set, boolean byClient) {
        sets.asMap().merge(set, byClient, Boolean::logicalOr);
    }

    /** The sets under which Spring's own clients have read an application. */
    List<ConfigSet> clientsOf(String name) {
        return sets.asMap().entrySet().stream()
                .filter(read -> read.getValue() && read.getKey().name().equals(name))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The sets that a destination may match. A read does not tell the rest of a client's id. */
    public List<ConfigSet> setsMatching(String destination) {
        return sets.asMap().keySet().stream()
                .filter(set -> Destinations.matches(application(destination), set.names()))
                .toList();
    }

    /** The application names that a destination may match. */
    public List<String> matching(String destination) {
        return setsMatching(destination).stream()
                .flatMap(set -> set.names().stream())
                .distinct()
                .filter(name -> Destinations.matches(application(destination), List.of(name)))
                .sorted()
                .toList();
    }

    private static String application(String destination) {
        return Destinations.complete(destination.split(":", 2)[0]);
    }
}
