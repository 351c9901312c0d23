package dev.busbar.server.config;

import dev.busbar.bus.message.Digests;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * A rendered answer to a read, ready to be sent any number of times.
 *
 * @param gzipped the body compressed, unless it is too small to gain
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and copying would defeat its purpose.
record Reply(@Nullable String contentType, byte[] body, byte @Nullable [] gzipped, String etag) {

    private static final int WORTH_COMPRESSING = 1024;

    static Reply of(@Nullable String contentType, byte[] body) throws IOException {
        return new Reply(
                contentType, body, body.length < WORTH_COMPRESSING ? null : gzip(body), "\"" + Digests.of(body) + "\"");
    }

    private static byte[] gzip(byte[] body) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(body);
        }
        return compressed.toByteArray();
    }

    void send(HttpServletRequest request, HttpServletResponse response) throws IOException {
        // Weak, because the plain and the compressed body share it.
        response.setHeader(HttpHeaders.ETAG, "W/" + etag);
        response.setHeader(HttpHeaders.CACHE_CONTROL, "private, no-cache");
        response.setHeader(HttpHeaders.VARY, "Accept, Accept-Encoding");
        response.setHeader("X-Content-Type-Options", "nosniff");
        String known = request.getHeader(HttpHeaders.IF_NONE_MATCH);
        if (known != null && known.contains(etag)) {
            response.setStatus(HttpServletResponse.SC_NOT_MODIFIED);
            return;
        }
        byte[] content = body;
        if (gzipped != null && acceptsGzip(request.getHeader(HttpHeaders.ACCEPT_ENCODING))) {
            response.setHeader(HttpHeaders.CONTENT_ENCODING, "gzip");
            content = gzipped;
        }
        response.setContentType(contentType);
        response.setContentLength(content.length);
        response.getOutputStream().write(content);
    }

    private static boolean acceptsGzip(@Nullable String header) {
        return header != null && header.contains("gzip") && !header.matches(".*gzip\\s*;\\s*q=0(\\.0*)?\\s*(,.*)?");
    }
}
