package dev.busbar.server.webhook;

import static java.util.Objects.requireNonNullElse;

import dev.busbar.bus.message.BusJson;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;

/** Reads a webhook's body once, as a stream: it feeds the signatures, and picks out the URLs of the repository. */
final class WebhookBody {

    /** What GitHub and GitLab send at most. */
    static final int MAX_BYTES = 25 * 1024 * 1024;

    private static final int MAX_URLS = 200;
    private static final Set<String> REPOSITORY_FIELDS = Set.of("repository", "project", "resource");
    private static final Pattern URL_FIELD =
            Pattern.compile("(clone_|ssh_|html_|web_|git_http_|git_ssh_)?url|remoteUrl|sshUrl|href");
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(4_096)
                            .maxNestingDepth(BusJson.MAX_DEPTH)
                            .build())
                    .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                    .build())
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .build();

    private WebhookBody() {}

    /** Returns the URLs. A body that is not JSON has none, and is still read to its end. */
    static List<String> read(InputStream raw, boolean form, List<Proofs.Signature> signatures) throws IOException {
        InputStream body = new Tap(raw, signatures, Proofs.Signed.BODY);
        InputStream json =
                form ? new Tap(new FormField(body, "payload"), signatures, Proofs.Signed.FORM_PAYLOAD) : body;
        List<String> urls = new ArrayList<>();
        try (JsonParser parser = JSON.createParser(json)) {
            String section = "";
            for (JsonToken token = parser.nextToken();
                    token != null && urls.size() < MAX_URLS;
                    token = parser.nextToken()) {
                String field = requireNonNullElse(parser.currentName(), "");
                if (token == JsonToken.PROPERTY_NAME
                        && parser.streamReadContext().getNestingDepth() == 1) {
                    section = field;
                } else if (token == JsonToken.VALUE_STRING
                        && REPOSITORY_FIELDS.contains(section)
                        && URL_FIELD.matcher(field).matches()) {
                    urls.add(parser.getString());
                }
            }
        } catch (JacksonException notJson) {
            urls.clear();
        }
        json.transferTo(OutputStream.nullOutputStream());
        body.transferTo(OutputStream.nullOutputStream());
        return urls;
    }

    static ResponseStatusException tooLarge() {
        return new ResponseStatusException(
                HttpStatus.CONTENT_TOO_LARGE, "A webhook may have at most " + MAX_BYTES + " bytes");
    }

    /** Passes what is read to the MACs of one part, and stops at the limit. */
    private static final class Tap extends InputStream {

        private final InputStream source;
        private final List<Mac> macs;
        private long count;

        Tap(InputStream source, List<Proofs.Signature> signatures, Proofs.Signed part) {
            this.source = source;
            this.macs = signatures.stream()
                    .filter(signature -> signature.part() == part)
                    .map(Proofs.Signature::mac)
                    .toList();
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int read = source.read(buffer, offset, length);
            if (read > 0) {
                count += read;
                if (count > MAX_BYTES) {
                    throw tooLarge();
                }
                macs.forEach(mac -> mac.update(buffer, offset, read));
            }
            return read;
        }
    }
}
