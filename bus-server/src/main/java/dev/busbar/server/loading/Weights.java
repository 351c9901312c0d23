package dev.busbar.server.loading;

import java.util.List;
import java.util.Map;
import org.springframework.core.env.PropertySource;

/** Rough sizes in bytes, with which caches of config stay within their share of the heap. */
public final class Weights {

    private static final int PER_ENTRY = 2_000;
    private static final int PER_KEY = 300;

    private Weights() {}

    /** That fraction of the heap. */
    public static long share(int divisor) {
        return Runtime.getRuntime().maxMemory() / divisor;
    }

    public static int of(List<PropertySource<?>> sources) {
        long bytes = PER_ENTRY;
        for (PropertySource<?> source : sources) {
            for (Object value : ((Map<?, ?>) source.getSource()).values()) {
                bytes += PER_KEY + value.toString().length();
            }
        }
        return (int) Math.min(bytes, Integer.MAX_VALUE);
    }
}
