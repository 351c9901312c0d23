package dev.busbar.server.commands;

import dev.busbar.bus.checkin.VerdictRequest;
import dev.busbar.bus.message.Destinations;
import dev.busbar.bus.message.Envelope;
import dev.busbar.bus.message.Eviction;
import dev.busbar.bus.message.StockTypes;
import dev.busbar.server.http.Query;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the requests of the {@code bus*} endpoints. A slip is refused, because the default it would fall to is "everything". */
final class Commands {

    private static final int MAX_NAME_LENGTH = 500;

    private Commands() {}

    /** The completed destination, from the path, in which slashes stand for colons as on stock, or from the query. */
    static String destination(String path, HttpServletRequest request) {
        String inPath = String.join(":", StringUtils.tokenizeToStringArray(path, "/"));
        Optional<String> inQuery = Query.parameter(request, "destination");
        if (inQuery.isEmpty() && inPath.isEmpty()) {
            return Envelope.EVERYONE;
        }
        check(inQuery.isEmpty() || inPath.isEmpty(), "Give the destination in the path or in the query, not in both");
        return Destinations.complete(checked(inQuery.orElse(inPath)));
    }

    private static String checked(String destination) {
        check(
                !destination.isBlank() && destination.length() <= MAX_NAME_LENGTH && !destination.contains("{"),
                "A destination needs from 1 to " + MAX_NAME_LENGTH
                        + " characters and no braces, such as orders or orders:prod:**");
        return destination;
    }

    static boolean force(HttpServletRequest request) {
        String force = Query.parameter(request, "force").orElse("false");
        check(force.equalsIgnoreCase("true") || force.equalsIgnoreCase("false"), "force must be true or false");
        return Boolean.parseBoolean(force);
    }

    static Eviction eviction(ObjectNode body) {
        allowOnly(body, "cache", "keys", "prefix");
        JsonNode keys = body.path("keys");
        check(
                keys.isMissingNode()
                        || (keys.isArray()
                                && !keys.isEmpty()
                                && keys.valueStream().allMatch(key -> key.isString() || key.isIntegralNumber())),
                "keys must be a list of one or more strings or whole numbers. Leave it out to clear the whole cache.");
        return new Eviction(
                name(body, "cache"),
                keys.valueStream().map(JsonNode::asString).toList(),
                body.has("prefix") ? name(body, "prefix") : null);
    }

    static CustomEvent customEvent(ObjectNode body) {
        allowOnly(body, "type", "payload");
        String type = name(body, "type");
        checkCustom(type);
        JsonNode payload = body.has("payload") ? body.path("payload") : body.objectNode();
        check(payload.isObject(), "payload must be a JSON object");
        payload.propertyNames()
                .forEach(field -> check(
                        !Envelope.isField(field),
                        "The payload may not have the field '" + field
                                + "', which every bus event has already. For a record's own, write \"ownFields\": {\""
                                + field + "\": ...}."));
        return new CustomEvent(type, payload);
    }

    /** The envelope, with a new id, for an event that a node is about to publish. */
    static Envelope announcedEvent(VerdictRequest request) {
        checkCustom(request.type());
        check(
                Stream.of(request.type(), request.origin())
                        .allMatch(name -> !name.isBlank() && name.length() <= MAX_NAME_LENGTH),
                "The type and the origin need from 1 to " + MAX_NAME_LENGTH + " characters");
        return Envelope.of(request.type(), request.origin(), checked(request.destination()));
    }

    private static void checkCustom(String type) {
        check(
                !StockTypes.isReserved(type),
                type + " belongs to the bus itself, and cannot be published as a custom event");
    }

    private static String name(ObjectNode body, String field) {
        JsonNode name = body.path(field);
        check(
                name.isString() && !name.asString().isBlank() && name.asString().length() <= MAX_NAME_LENGTH,
                "The body needs '" + field + "', a string of at most " + MAX_NAME_LENGTH + " characters");
        return name.asString();
    }

    private static void allowOnly(ObjectNode body, String... fields) {
        body.propertyNames()
                .forEach(field -> check(
                        List.of(fields).contains(field),
                        "Unknown field '" + StringUtils.truncate(field) + "'. The fields are " + List.of(fields)));
    }

    private static void check(boolean condition, String mistake) {
        if (!condition) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, mistake);
        }
    }

    record CustomEvent(String type, JsonNode payload) {}
}
