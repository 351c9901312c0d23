package dev.busbar.server.security;

import dev.busbar.bus.checkin.ConfigSet;
import java.security.Principal;
import java.util.List;
import java.util.Optional;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.StringUtils;

/**
 * Someone whose credential has been checked.
 *
 * @param applications patterns for the application names that it may read; none means all
 * @param profiles patterns for the profiles that it may read; none means all
 */
public record Caller(String name, Role role, List<String> applications, List<String> profiles) implements Principal {

    static Caller unlimited(String name, Role role) {
        return new Caller(name, role, List.of(), List.of());
    }

    /** The caller of the request that this thread serves. */
    public static Optional<Caller> current() {
        Authentication authentication = SecurityContextHolder.getContext().getAuthentication();
        return authentication != null && authentication.getPrincipal() instanceof Caller caller
                ? Optional.of(caller)
                : Optional.empty();
    }

    @Override
    public String getName() {
        return name;
    }

    /** Whether every name and profile of the set is allowed. A client always asks for {@code default} first, so that is. */
    public boolean mayRead(ConfigSet set) {
        return (role == Role.NODE || role == Role.READER || role == Role.ADMIN)
                && set.names().stream()
                        .allMatch(application ->
                                applications.contains(application) || (mayActAs(application) && isPlain(application)))
                && set.profileNames().stream()
                        .allMatch(profile -> profile.equals("default") || allows(profiles, profile));
    }

    /** A slash can reach another application's folder, and {@code orders-prod} is also the file of a profile. */
    private boolean isPlain(String application) {
        return (applications.isEmpty() && profiles.isEmpty())
                || !(application.contains("/") || (!profiles.isEmpty() && application.contains("-")));
    }

    /** Whether the caller may speak for this application. */
    public boolean mayActAs(String application) {
        return allows(applications, application);
    }

    /**
     * Whether a plain file belongs to a set that the caller may read. In doubt it does not.
     *
     * @param requested the path in the request
     * @param found the path in the repository, after search paths and profile suffixes
     */
    public boolean mayReadFile(ConfigSet set, String requested, String found) {
        String stem = StringUtils.stripFilenameExtension(found.substring(found.lastIndexOf('/') + 1));
        String base = set.profileNames().stream()
                .filter(profile -> stem.endsWith("-" + profile))
                .map(profile -> stem.substring(0, stem.length() - profile.length() - 1))
                .findFirst()
                .orElse(stem);
        boolean nested = requested.contains("/");
        // A config file can hold the documents of every profile.
        boolean configFile = found.matches(".*\\.(ya?ml|properties)")
                && (base.equals("application") || set.names().contains(base));
        if (!profiles.isEmpty()
                && (nested || configFile || (base.contains("-") && !set.names().contains(base)))) {
            return false;
        }
        if (applications.isEmpty()) {
            return true;
        }
        if (nested) {
            return set.names().stream().anyMatch(application -> requested.startsWith(application + "/"));
        }
        return base.equals("application")
                || set.names().stream()
                        .anyMatch(application ->
                                base.equals(application) || ("/" + found).contains("/" + application + "/"));
    }

    private static boolean allows(List<String> patterns, String value) {
        return patterns.isEmpty()
                || patterns.stream().anyMatch(pattern -> PatternMatchUtils.simpleMatch(pattern, value));
    }
}
