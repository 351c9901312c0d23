package dev.busbar.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Plays GitHub's part. */
public final class GitHub {

    private GitHub() {}

    /** Posts a signed push in which one file changed. */
    public static Http.Reply push(Http server, String secret, String file, String query) {
        String body = "{\"ref\": \"refs/heads/main\", \"commits\": [{\"modified\": [\"" + file + "\"]}]}";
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
