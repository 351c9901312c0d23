package dev.busbar.client.refresh;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Settings of the refresh engine.
 *
 * @param drainTimeout How long a replaced refresh-scoped bean may go on with its calls and connections before it is closed anyway.
 */
@ConfigurationProperties("busbar.refresh")
record DrainProperties(@DefaultValue("10m") Duration drainTimeout) {}
