package dev.busbar.bus.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.busbar.bus.message.BusMessage;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.integration.support.MessageBuilder;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.util.MimeTypeUtils;
import org.springframework.util.StringUtils;

/** Turns bus messages into Stream messages and back. What Busbar adds travels in one header, which stock clients ignore. */
final class WireFormat {

    /** Holds the sender's role, its wishes and its id, in that order and separated by semicolons. */
    private static final String HEADER = "busbar";

    private WireFormat() {}

    static Message<byte[]> write(
            BusMessage message, Participant sender, Map<String, Object> brokerHeaders, Wish... wishes) {
        String header = (sender.server() ? "server;" : "node;") + StringUtils.arrayToCommaDelimitedString(wishes) + ";"
                + sender.id();
        return MessageBuilder.withPayload(message.json())
                .copyHeaders(message.headers())
                .copyHeaders(brokerHeaders)
                .setHeader(MessageHeaders.CONTENT_TYPE, MimeTypeUtils.APPLICATION_JSON_VALUE)
                .setHeader(HEADER, header)
                .build();
    }

    /** Some binders hand a text header over as bytes. */
    private static Map<String, String> textHeaders(Message<?> received) {
        Map<String, String> headers = new HashMap<>();
        received.getHeaders().forEach((name, value) -> {
            if (value instanceof byte[] bytes) {
                headers.put(name, new String(bytes, UTF_8));
            } else if (value instanceof String text) {
                headers.put(name, text);
            }
        });
        return headers;
    }

    static Delivery read(Message<?> received) {
        Object payload = received.getPayload();
        BusMessage message = BusMessage.read(
                        payload instanceof byte[] bytes
                                ? bytes
                                : payload.toString().getBytes(UTF_8))
                .withHeaders(textHeaders(received));
        String header = message.headers().get(HEADER);
        if (header == null) {
            return new Delivery(message, null, false, Set.of(), System.nanoTime());
        }
        String[] parts = header.split(";", 3);
        Set<Wish> wishes = EnumSet.allOf(Wish.class);
        wishes.removeIf(wish -> !parts[1].contains(wish.name()));
        return new Delivery(message, parts[2], parts[0].equals("server"), wishes, System.nanoTime());
    }
}
