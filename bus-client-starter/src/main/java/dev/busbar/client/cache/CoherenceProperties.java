package dev.busbar.client.cache;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.PatternMatchUtils;

/**
 * How local caches are kept coherent. An operator's eviction works whatever is set here.
 *
 * @param enabled whether evictions are shared with the application's other nodes
 * @param exclude names of caches that stay private to each node; a name may contain *
 * @param bufferSize how many keys may wait to be sent before the cache with the most is cleared instead
 * @param linger the pause after a batch, in which further evictions gather
 * @param repair whether a cache is cleared when an eviction from it may have been lost
 * @param repairDelay how long a missing eviction may take to arrive before it counts as lost
 */
@ConfigurationProperties(CoherenceProperties.PREFIX)
public record CoherenceProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue List<String> exclude,
        @DefaultValue("50000") int bufferSize,
        @DefaultValue("20ms") Duration linger,
        @DefaultValue("true") boolean repair,
        @DefaultValue("2s") Duration repairDelay) {

    static final String PREFIX = "busbar.cache";

    public CoherenceProperties {
        Assert.isTrue(bufferSize > 0, () -> PREFIX + ".buffer-size must be at least 1, but is " + bufferSize);
        Assert.isTrue(
                !linger.isNegative() && linger.compareTo(repairDelay) < 0,
                () -> PREFIX + ".linger must be from 0 to less than the repair-delay of " + repairDelay.toMillis()
                        + "ms, but is " + linger.toMillis() + "ms");
    }

    boolean covers(String cache) {
        return enabled && exclude.stream().noneMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, cache));
    }
}
