package dev.busbar.server.settings;

import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The paths that stock settings can move. */
@Component
public record ServerPaths(Environment environment) {

    /** The base of the actuator's paths, for use in a mapping. */
    public static final String ACTUATOR = "${management.endpoints.web.base-path:/actuator}";

    /** The webhook's path, for use in a mapping. */
    public static final String MONITOR =
            "${spring.cloud.config.server.monitor.endpoint.path:${spring.cloud.config.monitor.endpoint.path:}}/monitor";

    /** The prefix of the Config Server API, for use in a mapping. */
    public static final String CONFIG_PREFIX = "${spring.cloud.config.server.prefix:}";

    public String actuator() {
        return resolve(ACTUATOR);
    }

    public String monitor() {
        return resolve(MONITOR);
    }

    public String configPrefix() {
        return resolve(CONFIG_PREFIX);
    }

    /** Gives a path with one slash before each segment and none at its end. */
    private String resolve(String template) {
        return ("/" + environment.resolvePlaceholders(template))
                .replaceAll("/+", "/")
                .replaceAll("/$", "");
    }
}
