package dev.busbar.server.config;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.checkin.ConfigSet;
import dev.busbar.bus.message.Destinations;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Component;

/** The sets that were read by anything but a starter node. These may be stock clients, which send no receipts. */
@Component
public class StockReaders {

    private final Cache<ConfigSet, Boolean> sets = Caffeine.newBuilder()
            .maximumSize(2_000)
            .expireAfterWrite(Duration.ofDays(7))
            .executor(Runnable::run)
            .build();

    void record(ConfigSet set) {
        sets.put(set, true);
    }

    /** The application names that a destination may match. A read does not tell the rest of a client's id. */
    public List<String> matching(String destination) {
        String application = Destinations.complete(destination.split(":", 2)[0]);
        return sets.asMap().keySet().stream()
                .flatMap(set -> set.names().stream())
                .distinct()
                .filter(name -> Destinations.matches(application, List.of(name)))
                .sorted()
                .toList();
    }
}
