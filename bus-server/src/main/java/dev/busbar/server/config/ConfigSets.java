package dev.busbar.server.config;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.checkin.ConfigSet;
import java.util.List;
import org.springframework.cloud.config.server.support.PathUtils;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ResponseStatusException;

/** Checks a config request by the stock rules, before any part of it is used in a path or a URI. */
public final class ConfigSets {

    private static final int MAX_LENGTH = 1_000;
    private static final int MAX_PARTS = 50;

    private ConfigSets() {}

    /** The set with {@code (_)} turned into slashes, or a 400. */
    public static ConfigSet checked(ConfigSet set) {
        String label = requireNonNullElse(set.label(), "");
        for (String part : List.of(set.name(), set.profiles(), label)) {
            if (part.length() > MAX_LENGTH || StringUtils.countOccurrencesOf(part, ",") >= MAX_PARTS) {
                throw new ResponseStatusException(
                        HttpStatus.BAD_REQUEST,
                        "Names, profiles and labels may each have at most " + MAX_PARTS + " entries and " + MAX_LENGTH
                                + " characters");
            }
            if (PathUtils.isInvalidEncodedLocation(part)
                    || part.startsWith("/")
                    || part.contains("{")
                    || part.contains("}")) {
                throw new ResponseStatusException(
                        HttpStatus.BAD_REQUEST,
                        "A name, profile or label may not contain '..', '#', '*', '?' or braces, nor start with a slash");
            }
        }
        if (set.name().isBlank() || set.profiles().isBlank() || PathUtils.isInvalidProfiles(set.profiles())) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST,
                    "A name is needed, and a profile may hold only letters, digits and '-_.+@'");
        }
        return new ConfigSet(set.name().replace("(_)", "/"), set.profiles(), label.replace("(_)", "/"));
    }
}
