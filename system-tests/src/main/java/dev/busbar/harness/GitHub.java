package dev.busbar.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Plays GitHub's part. */
public final class GitHub {

    private GitHub() {}

    /** Posts a signed push in which one file changed. */
    public static Http.Reply push(Http server, String secret, String repository, String file, String query) {
        String body = Http.JSON.writeValueAsString(Map.of(
                "ref",
                "refs/heads/main",
                "repository",
                Map.of("clone_url", repository),
                "commits",
                List.of(Map.of("modified", List.of(file)))));
        return server.with("X-GitHub-Event", "push")
                .with("Content-Type", "application/json")
                .with("X-Hub-Signature-256", "sha256=" + HexFormat.of().formatHex(hmac(secret.getBytes(UTF_8), body)))
                .post("/monitor" + query, body);
    }

    public static byte[] hmac(byte[] key, String text) {
        return Io.call(() -> {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac.doFinal(text.getBytes(UTF_8));
        });
    }
}
