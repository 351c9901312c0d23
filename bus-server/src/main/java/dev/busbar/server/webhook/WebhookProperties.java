package dev.busbar.server.webhook;

import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * How git hosts prove themselves.
 *
 * @param secret secret that git hosts sign with or send; generated into the data folder if not given
 */
@ConfigurationProperties("busbar.webhook")
public record WebhookProperties(String secret) {

    @Override
    public String toString() {
        return "WebhookProperties";
    }
}
