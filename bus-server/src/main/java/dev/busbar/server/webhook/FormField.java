package dev.busbar.server.webhook;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The decoded value of one field of a URL-encoded form, as a stream. Library decoders need the whole form in memory. */
@SuppressWarnings("InputStreamSlowMultibyteRead") // Decoding is byte by byte, over a buffer.
final class FormField extends InputStream {

    private final InputStream form;
    private boolean ended;

    FormField(InputStream form, String name) throws IOException {
        this.form = new BufferedInputStream(form);
        skipTo(name + "=");
    }

    private void skipTo(String prefix) throws IOException {
        int matched = 0;
        while (matched < prefix.length() && !ended) {
            int next = form.read();
            ended = next < 0;
            if (next == '&') {
                matched = 0;
            } else {
                matched = matched >= 0 && next == prefix.charAt(matched) ? matched + 1 : -1;
            }
        }
    }

    @Override
    public int read() throws IOException {
        int next = ended ? -1 : form.read();
        if (next < 0 || next == '&') {
            ended = true;
            return -1;
        }
        if (next == '%') {
            return (Character.digit(form.read(), 16) << 4 | Character.digit(form.read(), 16)) & 0xff;
        }
        return next == '+' ? ' ' : next;
    }
}
