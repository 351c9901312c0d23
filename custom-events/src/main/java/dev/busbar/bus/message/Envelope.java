package dev.busbar.bus.message;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.node.ObjectNode;

/**
 * The four fields that every bus message has, whatever its type.
 *
 * @param type the event's name, such as {@code PingEvent}
 * @param origin the bus id of the publisher
 * @param destination a pattern for the bus ids that should handle it
 */
public record Envelope(String type, String id, String origin, String destination) {

    /** The destination that matches every node. */
    public static final String EVERYONE = "**";

    /** The longest type, id, origin or destination. */
    public static final int MAX_FIELD_LENGTH = 1_000;

    public Envelope {
        for (String field : List.of(type, id, origin, destination)) {
            if (field.length() > MAX_FIELD_LENGTH) {
                throw new IllegalArgumentException(
                        "A bus message's type, id, origin and destination may each have at most " + MAX_FIELD_LENGTH
                                + " characters, but one has " + field.length());
            }
        }
    }

    /** An envelope with a fresh id. */
    public static Envelope of(String type, String origin, String destination) {
        return new Envelope(type, UUID.randomUUID().toString(), origin, destination);
    }

    /** Reads the envelope from a message, and skips everything else in it. */
    static Envelope read(byte[] json) {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser parser = BusJson.MAPPER.createParser(json)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (parser.nextToken() == JsonToken.VALUE_STRING && isField(name)) {
                    fields.put(name, parser.getString());
                }
                parser.skipChildren();
            }
        }
        String type = fields.get("type");
        String id = fields.get("id");
        if (type == null || id == null) {
            throw new IllegalArgumentException("A bus message needs a type and an id");
        }
        String destination = fields.getOrDefault("destinationService", "");
        return new Envelope(
                type, id, fields.getOrDefault("originService", ""), destination.isBlank() ? EVERYONE : destination);
    }

    /** Whether a payload may not use this name, because the envelope does. */
    public static boolean isField(String name) {
        return switch (name) {
            case "type", "id", "originService", "destinationService" -> true;
            default -> false;
        };
    }

    ObjectNode toJson() {
        return BusJson.MAPPER
                .createObjectNode()
                .put("type", type)
                .put("id", id)
                .put("originService", origin)
                .put("destinationService", destination);
    }
}
