package dev.busbar.client.events;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * What a node says about itself.
 *
 * @param build the application's version; by default, that in Spring Boot's build information
 */
@ConfigurationProperties("busbar")
public record NodeProperties(@Nullable String build) {}
