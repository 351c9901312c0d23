package dev.busbar.server.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.busbar.bus.message.Digests;
import dev.busbar.server.settings.SettingsException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.env.Environment;
import org.springframework.security.crypto.factory.PasswordEncoderFactories;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Finds the caller that an {@code Authorization} header stands for: a token, a stock user or a JWT. */
@Component
public class Credentials {

    private static final Caller ANONYMOUS = Caller.unlimited("anonymous", Role.READER);

    /** Keyed by digest, so that the time of a look-up says nothing about a token. */
    private final Map<String, Caller> tokens = new HashMap<>();
    /** A hashed password is slow to check on purpose, so the headers that passed are remembered. */
    private final Cache<String, Caller> stockLogins =
            Caffeine.newBuilder().maximumSize(16).build();

    private final String stockUser;
    private final @Nullable String stockPassword;
    private final @Nullable JwtDecoder jwts;
    private final boolean anonymousReads;

    Credentials(AccessProperties access, Environment environment, ObjectProvider<JwtDecoder> jwts) {
        this.stockUser = environment.getProperty("spring.security.user.name", "user");
        this.stockPassword = environment.getProperty("spring.security.user.password");
        this.jwts = jwts.getIfAvailable();
        this.anonymousReads = access.anonymousReads();
        access.allTokens().forEach(this::register);
    }

    private void register(String name, AccessProperties.NamedToken token) {
        if (token.token().isBlank()) {
            throw new SettingsException(
                    "The token '" + name + "' is empty.", "Set busbar.security.tokens." + name + ".token.", null);
        }
        if (token.role() != Role.NODE
                && !(token.applications().isEmpty() && token.profiles().isEmpty())) {
            throw new SettingsException(
                    "The token '" + name + "' names applications or profiles, but only a node token can be limited.",
                    "Give it the node role, or remove the limits.",
                    null);
        }
        Caller other = tokens.put(
                Digests.of(token.token()), new Caller(name, token.role(), token.applications(), token.profiles()));
        if (other != null) {
            throw new SettingsException(
                    "The tokens '" + other.name() + "' and '" + name + "' have the same secret.",
                    "Give each its own.",
                    null);
        }
    }

    /** The caller, or null if the header is missing or wrong. */
    public @Nullable Caller identify(@Nullable String authorization) {
        if (authorization == null) {
            return anonymousReads ? ANONYMOUS : null;
        }
        String credential =
                authorization.substring(authorization.indexOf(' ') + 1).strip();
        if (StringUtils.startsWithIgnoreCase(authorization, "Bearer ")) {
            return byToken(credential);
        }
        String login = basicLogin(authorization);
        if (login == null) {
            return null;
        }
        String password = login.substring(login.indexOf(':') + 1);
        Caller caller = byToken(password);
        return caller != null || !login.startsWith(stockUser + ":") ? caller : byStockPassword(password);
    }

    /** The {@code user:password} of an HTTP Basic header, or null for any other header. */
    public static @Nullable String basicLogin(String authorization) {
        if (!StringUtils.startsWithIgnoreCase(authorization, "Basic ")) {
            return null;
        }
        try {
            return new String(
                    Base64.getDecoder()
                            .decode(authorization.substring("Basic ".length()).strip()),
                    UTF_8);
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }

    private @Nullable Caller byToken(String token) {
        Caller caller = tokens.get(Digests.of(token));
        if (caller != null || jwts == null || StringUtils.countOccurrencesOf(token, ".") != 2) {
            return caller;
        }
        try {
            return byClaims(jwts.decode(token));
        } catch (JwtException | IllegalArgumentException refused) {
            return null;
        }
    }

    private static @Nullable Caller byClaims(Jwt jwt) {
        String role = jwt.getClaimAsString("busbar_role");
        return role == null
                ? null
                : new Caller(
                        "jwt:" + jwt.getSubject(),
                        Role.valueOf(role.toUpperCase(Locale.ROOT)),
                        requireNonNullElse(jwt.getClaimAsStringList("busbar_applications"), List.of()),
                        requireNonNullElse(jwt.getClaimAsStringList("busbar_profiles"), List.of()));
    }

    private @Nullable Caller byStockPassword(String password) {
        if (stockPassword == null || stockPassword.isEmpty()) {
            return null;
        }
        Caller caller = stockLogins.getIfPresent(Digests.of(password));
        if (caller == null
                && (stockPassword.matches("\\{.+}.*")
                        ? PasswordEncoderFactories.createDelegatingPasswordEncoder()
                                .matches(password, stockPassword)
                        : Digests.of(password).equals(Digests.of(stockPassword)))) {
            caller = Caller.unlimited(stockUser, Role.READER);
            stockLogins.put(Digests.of(password), caller);
        }
        return caller;
    }
}
