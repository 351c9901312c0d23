package dev.busbar.bus.message;

import tools.jackson.databind.node.ObjectNode;

/** One message on the bus: its JSON, and the envelope that the JSON holds. */
public final class BusMessage {

    /** The largest message, in bytes. */
    public static final int MAX_BYTES = 1024 * 1024;

    private final Envelope envelope;
    private final byte[] json;

    private BusMessage(Envelope envelope, byte[] json) {
        this.envelope = envelope;
        this.json = json;
    }

    /** Puts the payload's fields beside those of the envelope, which is how a stock event looks. */
    public static BusMessage of(Envelope envelope, Object payload) {
        ObjectNode fields = BusJson.MAPPER.valueToTree(payload);
        ObjectNode header = envelope.toJson();
        fields.properties().forEach(field -> header.putIfAbsent(field.getKey(), field.getValue()));
        return new BusMessage(envelope, withinLimit(BusJson.MAPPER.writeValueAsBytes(header)));
    }

    /**
     * Reads a message.
     *
     * @throws RuntimeException if it is too large, is not JSON, or has no type or id
     */
    public static BusMessage read(byte[] json) {
        return new BusMessage(Envelope.read(withinLimit(json)), json);
    }

    private static byte[] withinLimit(byte[] json) {
        if (json.length > MAX_BYTES) {
            throw new IllegalArgumentException("A bus message may have at most " + MAX_BYTES
                    + " bytes, but this one has " + json.length + ". Send a reference to the data instead.");
        }
        return json;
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
