package dev.busbar.server.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.busbar.server.security.Credentials;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

/** The ways in which git hosts show that they know a secret. Each comparison takes constant time. */
final class Proofs {

    /** Headers that hold an HMAC of the body in hex, with or without the name of the hash before it. */
    private static final List<String> SIGNATURE_HEADERS = List.of(
            "X-Hub-Signature-256", "X-Forgejo-Signature", "X-Gitea-Signature", "X-Gogs-Signature", "X-Hub-Signature");

    private static final String SHA_256 = "HmacSHA256";
    private static final String GITLAB_KEY_PREFIX = "whsec_";
    private static final Duration GITLAB_VALIDITY = Duration.ofMinutes(5);
    private static final Duration GITEE_VALIDITY = Duration.ofHours(1);

    private final List<String> secrets;
    private final Clock clock;

    Proofs(List<String> secrets, Clock clock) {
        this.secrets = secrets;
        this.clock = clock;
    }

    /** Whether the headers alone prove the sender: GitLab's token, Gitee's password or signing key, or HTTP authentication. */
    boolean provenBy(HttpHeaders headers) {
        String authorization = requireNonNullElse(headers.getFirst(HttpHeaders.AUTHORIZATION), "");
        String login = Credentials.basicLogin(authorization);
        String password =
                login != null ? login.substring(login.indexOf(':') + 1) : authorization.replaceFirst("^Bearer ", "");
        List<String> offered = Stream.of(
                        headers.getFirst("X-Gitlab-Token"), headers.getFirst("X-Gitee-Token"), password)
                .filter(Objects::nonNull)
                .toList();
        return secrets.stream()
                .anyMatch(secret ->
                        offered.stream().anyMatch(text -> same(secret, text)) || signedByGitee(headers, secret));
    }

    private boolean signedByGitee(HttpHeaders headers, String secret) {
        String token = headers.getFirst("X-Gitee-Token");
        String timestamp = headers.getFirst("X-Gitee-Timestamp");
        if (token == null || !isRecent(timestamp, Instant::ofEpochMilli, GITEE_VALIDITY)) {
            return false;
        }
        String expected = Base64.getEncoder()
                .encodeToString(
                        mac(SHA_256, secret.getBytes(UTF_8)).doFinal((timestamp + "\n" + secret).getBytes(UTF_8)));
        return same(expected, token) || same(URLEncoder.encode(expected, UTF_8), token);
    }

    /** The signatures that the headers claim, each waiting for the body. */
    List<Signature> claimedBy(HttpHeaders headers) {
        List<Signature> claims = new ArrayList<>();
        String hex = SIGNATURE_HEADERS.stream()
                .map(headers::getFirst)
                .filter(StringUtils::hasText)
                .findFirst()
                .orElse(null);
        String gitlab = headers.getFirst("webhook-signature");
        String timestamp = headers.getFirst("webhook-timestamp");
        for (String secret : secrets) {
            if (hex != null) {
                String digest = hex.substring(hex.indexOf('=') + 1).toLowerCase(Locale.ROOT);
                // GitHub signs a form as it is sent; Gitea and Gogs sign the JSON inside it.
                for (Signed part : Signed.values()) {
                    claims.add(new Signature(
                            part,
                            mac(hex.startsWith("sha1=") ? "HmacSHA1" : SHA_256, secret.getBytes(UTF_8)),
                            computed -> same(HexFormat.of().formatHex(computed), digest)));
                }
            }
            if (gitlab != null
                    && secret.matches(GITLAB_KEY_PREFIX + "([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
                    && isRecent(timestamp, Instant::ofEpochSecond, GITLAB_VALIDITY)) {
                Mac mac = mac(SHA_256, Base64.getDecoder().decode(secret.substring(GITLAB_KEY_PREFIX.length())));
                mac.update((headers.getFirst("webhook-id") + "." + timestamp + ".").getBytes(UTF_8));
                claims.add(new Signature(
                        Signed.BODY,
                        mac,
                        computed -> Arrays.stream(gitlab.split(" "))
                                .anyMatch(
                                        one -> same("v1," + Base64.getEncoder().encodeToString(computed), one))));
            }
        }
        return claims;
    }

    private boolean isRecent(@Nullable String timestamp, LongFunction<Instant> unit, Duration validity) {
        return timestamp != null
                && timestamp.matches("\\d{1,15}")
                && Duration.between(unit.apply(Long.parseLong(timestamp)), clock.instant())
                                .abs()
                                .compareTo(validity)
                        <= 0;
    }

    private static boolean same(String expected, String offered) {
        return MessageDigest.isEqual(offered.getBytes(UTF_8), expected.getBytes(UTF_8));
    }

    private static Mac mac(String algorithm, byte[] key) {
        try {
            Mac mac = Mac.getInstance(algorithm);
            mac.init(new SecretKeySpec(key, algorithm));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has " + algorithm, e);
        }
    }

    /** What a signature covers. */
    enum Signed {
        BODY,
        FORM_PAYLOAD
    }

    record Signature(Signed part, Mac mac, Predicate<byte[]> matches) {

        /** Call once, after the whole of the part has gone through the MAC. */
        boolean holds() {
            return matches.test(mac.doFinal());
        }
    }
}
