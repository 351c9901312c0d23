package dev.busbar.client.refresh;

import dev.busbar.bus.receipt.Result;
import java.util.List;
import org.springframework.core.env.PropertySource;

/** Moves the running application to a candidate config, or leaves it exactly as it was. */
public interface ConfigApplier {

    /**
     * Validates the candidate and, if it passes, makes it live. Calls must not overlap. When this returns
     * {@code applied}, the application already sees the new values, except for keys listed under {@code restart}.
     *
     * @param candidate every property source that the environment should hold, highest precedence first, without
     *     Boot's {@code configurationProperties} view; a source that did not change may be the live instance
     * @param force rebind and rebuild everything, whether or not it changed
     */
    Result apply(List<PropertySource<?>> candidate, boolean force);
}
