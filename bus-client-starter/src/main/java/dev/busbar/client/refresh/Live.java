package dev.busbar.client.refresh;

/**
 * The current value of a {@code @ConfigurationProperties} type, records included. Inject it as
 * {@code Live<ShopProperties>}.
 *
 * @param <T> a type annotated with {@code @ConfigurationProperties}, or that of a bean which is
 */
@FunctionalInterface
public interface Live<T> {

    /**
     * Returns the instance for the config that is live now. A refresh replaces the instance and never changes it, so
     * values read from one instance belong together, and none comes from a rejected config. Do not modify it.
     */
    T get();
}
