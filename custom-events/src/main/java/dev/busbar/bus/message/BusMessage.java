package dev.busbar.bus.message;

import java.util.Map;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.node.ObjectNode;

/** One message on the bus: its JSON, and the envelope that the JSON holds. */
public final class BusMessage {

    /** The largest message, in bytes. */
    public static final int MAX_BYTES = 1024 * 1024;

    private final Envelope envelope;
    private final byte[] json;

    private final Map<String, String> headers;

    private BusMessage(Envelope envelope, byte[] json, Map<String, String> headers) {
        this.headers = headers;
        this.envelope = envelope;
        this.json = json;
    }

    /** Puts the payload's fields beside those of the envelope, which is how a stock event looks. */
    public static BusMessage of(Envelope envelope, Object payload) {
        ObjectNode fields = BusJson.MAPPER.valueToTree(payload);
        ObjectNode header = envelope.toJson();
        fields.properties().forEach(field -> header.putIfAbsent(field.getKey(), field.getValue()));
        return new BusMessage(envelope, withinLimit(BusJson.MAPPER.writeValueAsBytes(header)), Map.of());
    }

    /**
     * Reads a message.
     *
     * @throws RuntimeException if it is too large, is not JSON, or has no type or id
     */
    public static BusMessage read(byte[] json) {
        return new BusMessage(Envelope.read(withinLimit(json)), json, Map.of());
    }

    private static byte[] withinLimit(byte[] json) {
        if (json.length > MAX_BYTES) {
            throw new IllegalArgumentException("A bus message may have at most " + MAX_BYTES
                    + " bytes, but this one has " + json.length + ". Send a reference to the data instead.");
        }
        return json;
    }

    /** The same message with headers that travel beside it, such as a trace context. */
    public BusMessage withHeaders(Map<String, String> headers) {
        return new BusMessage(envelope, json, headers);
    }

    public BusMessage withId(String id) {
        return of(new Envelope(envelope.type(), id, envelope.origin(), envelope.destination()), fields());
    }

    /** All of the message's fields, with decimals kept exact. */
    public ObjectNode fields() {
        return BusJson.MAPPER
                .readerFor(ObjectNode.class)
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readValue(json);
    }

    public Map<String, String> headers() {
        return headers;
    }

    public Envelope envelope() {
        return envelope;
    }

    /** The message as it travels. The caller must not change the array. */
    public byte[] json() {
        return json;
    }

    /** Reads the message's fields into one of Busbar's own types. */
    public <T> T payload(Class<T> type) {
        return BusJson.MAPPER.readValue(json, type);
    }
}
