package dev.busbar.bus.receipt;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * One reason why something was refused or failed. It never quotes a value or an exception's message, since either can
 * hold a secret.
 *
 * @param key the config key at fault, if there is one
 * @param reason the kind of fault, such as {@code "cannot be converted to int"}
 * @param source where the fault lies: a file and line, or a bean
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Problem(
        @Nullable String key, String reason, @Nullable String source) {

    /** A fault that belongs to no key. */
    public static Problem of(String reason) {
        return new Problem(null, reason, null);
    }

    /** Names the type of what {@code subject} threw, and leaves its message out. */
    public static Problem thrown(String subject, Throwable thrown) {
        return of(subject + " threw "
                + NestedExceptionUtils.getMostSpecificCause(thrown).getClass().getName());
    }

    @Override
    public String toString() {
        return (key == null ? "" : key + ": ") + reason + (source == null ? "" : " (" + source + ")");
    }
}
