package dev.busbar.bus.message;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.bus.DefaultBusPathMatcher;
import org.springframework.cloud.bus.event.Destination;
import org.springframework.cloud.bus.event.PathDestinationFactory;
import org.springframework.util.AntPathMatcher;
import org.springframework.util.PathMatcher;

/** Matches destinations against bus ids, with the matcher and the rules of Spring Cloud Bus. */
public final class Destinations {

    private static final Destination.Factory FACTORY = new PathDestinationFactory();
    private static final PathMatcher MATCHER = new DefaultBusPathMatcher(new AntPathMatcher(":"));

    private Destinations() {}

    /** Completes what a user typed: {@code orders} means {@code orders:**}, and nothing means everyone. */
    public static String complete(@Nullable String destination) {
        return FACTORY.getDestination(destination).getDestinationAsString();
    }

    /** Whether a completed destination matches any of the ids. */
    public static boolean matches(String destination, List<String> ids) {
        return Envelope.EVERYONE.equals(destination) || ids.stream().anyMatch(id -> MATCHER.match(destination, id));
    }
}
