package dev.busbar.bus.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.busbar.bus.message.BusMessage;
import java.util.EnumSet;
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
                .copyHeaders(brokerHeaders)
                .setHeader(MessageHeaders.CONTENT_TYPE, MimeTypeUtils.APPLICATION_JSON_VALUE)
                .setHeader(HEADER, header)
                .build();
    }

    static Delivery read(Message<?> received) {
        Object payload = received.getPayload();
        BusMessage message = BusMessage.read(
                payload instanceof byte[] bytes ? bytes : payload.toString().getBytes(UTF_8));
        Object header = received.getHeaders().get(HEADER);
        if (header == null) {
            return new Delivery(message, null, false, Set.of(), System.nanoTime());
        }
        String[] parts = (header instanceof byte[] bytes ? new String(bytes, UTF_8) : header.toString()).split(";", 3);
        Set<Wish> wishes = EnumSet.allOf(Wish.class);
        wishes.removeIf(wish -> !parts[1].contains(wish.name()));
        return new Delivery(message, parts[2], parts[0].equals("server"), wishes, System.nanoTime());
    }
}
