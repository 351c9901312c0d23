package dev.busbar.client.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/**
 * Writes cache keys as text from which an equal key can be made again. A value is a tag, the length of its body, a
 * colon and the body; the body of a composite is its parts in a row.
 *
 * <p>Reading never loads a class. It knows the enums and records that this node has itself met in keys.
 */
final class KeyCodec {

    private static final int MAX_LENGTH = 4_096;
    private static final int MAX_DEPTH = 8;

    private static final char NULL = '-';
    private static final char LIST = '[';
    private static final char SIMPLE_KEY = 'K';
    private static final char ENUM = 'E';
    private static final char RECORD = 'R';

    private static final List<Scalar> SCALARS = List.of(
            new Scalar('s', String.class, text -> text),
            new Scalar('l', Long.class, Long::valueOf),
            new Scalar('i', Integer.class, Integer::valueOf),
            new Scalar('u', UUID.class, UUID::fromString),
            new Scalar('h', Short.class, Short::valueOf),
            new Scalar('b', Byte.class, Byte::valueOf),
            new Scalar('z', Boolean.class, Boolean::valueOf),
            new Scalar('c', Character.class, text -> text.charAt(0)),
            new Scalar('d', Double.class, Double::valueOf),
            new Scalar('f', Float.class, Float::valueOf),
            new Scalar('I', BigInteger.class, BigInteger::new),
            new Scalar('D', BigDecimal.class, BigDecimal::new),
            new Scalar('a', LocalDate.class, LocalDate::parse),
            new Scalar('t', Instant.class, Instant::parse));

    private static final Map<Class<?>, Scalar> BY_TYPE =
            SCALARS.stream().collect(Collectors.toMap(Scalar::type, scalar -> scalar));
    private static final Map<Character, Scalar> BY_TAG =
            SCALARS.stream().collect(Collectors.toMap(Scalar::tag, scalar -> scalar));

    private static final @Nullable Field SIMPLE_KEY_PARTS =
            ReflectionUtils.findField(SimpleKey.class, null, Object[].class);

    private final Map<String, Class<?>> enums = new ConcurrentHashMap<>();
    private final Map<String, Shape> records = new ConcurrentHashMap<>();

    /** The key as text, or null if no equal key could be made from it. */
    @Nullable
    String write(Object key) {
        try {
            String text = write(key, 0);
            return text.length() <= MAX_LENGTH && (BY_TYPE.containsKey(key.getClass()) || key.equals(read(text)))
                    ? text
                    : null;
        } catch (RuntimeException cannotBeCarried) {
            return null;
        }
    }

    private String write(@Nullable Object value, int depth) {
        Assert.isTrue(depth <= MAX_DEPTH, "The key nests too deeply");
        if (value == null) {
            return tagged(NULL, "");
        }
        Scalar scalar = BY_TYPE.get(value.getClass());
        if (scalar != null) {
            return tagged(scalar.tag(), value.toString());
        }
        if (value instanceof Enum<?> constant) {
            Class<?> type = constant.getDeclaringClass();
            enums.putIfAbsent(type.getName(), type);
            return composite(ENUM, Stream.of(type.getName(), constant.name()), depth);
        }
        if (value instanceof Record) {
            Shape shape = records.computeIfAbsent(value.getClass().getName(), name -> Shape.of(value.getClass()));
            return composite(
                    RECORD,
                    Stream.concat(
                            Stream.of(value.getClass().getName(), shape.signature()),
                            shape.fields().stream().map(field -> ReflectionUtils.getField(field, value))),
                    depth);
        }
        if (value.getClass() == SimpleKey.class && SIMPLE_KEY_PARTS != null) {
            ReflectionUtils.makeAccessible(SIMPLE_KEY_PARTS);
            return composite(
                    SIMPLE_KEY, Arrays.stream((Object[]) ReflectionUtils.getField(SIMPLE_KEY_PARTS, value)), depth);
        }
        Assert.isTrue(value instanceof List<?> list && list.size() <= MAX_LENGTH, "The key is of another type");
        return composite(LIST, ((List<?>) value).stream(), depth);
    }

    private String composite(char tag, Stream<?> parts, int depth) {
        return tagged(tag, parts.map(part -> write(part, depth + 1)).collect(Collectors.joining()));
    }

    private static String tagged(char tag, String body) {
        return tag + (body.length() + ":") + body;
    }

    /**
     * Makes a key from its text.
     *
     * @throws UnknownTypeException if the key holds an enum or record that this node has not met
     * @throws RuntimeException if the node's classes do not fit the key
     */
    Object read(String text) {
        return requireNonNull(readAll(text, 0).get(0));
    }

    private List<@Nullable Object> readAll(String text, int depth) {
        Assert.isTrue(depth <= MAX_DEPTH + 1, "The key nests too deeply");
        List<@Nullable Object> values = new ArrayList<>();
        int at = 0;
        while (at < text.length()) {
            int colon = text.indexOf(':', at);
            int end = colon + 1 + Integer.parseInt(text, at + 1, colon, 10);
            values.add(read(text.charAt(at), text.substring(colon + 1, end), depth));
            at = end;
        }
        return values;
    }

    private @Nullable Object read(char tag, String body, int depth) {
        return switch (tag) {
            case NULL -> null;
            case LIST -> readAll(body, depth + 1);
            case SIMPLE_KEY -> new SimpleKey(readAll(body, depth + 1).toArray());
            case ENUM -> constant(readAll(body, depth + 1));
            case RECORD -> {
                List<@Nullable Object> parts = readAll(body, depth + 1);
                yield known(records, parts.get(0)).make(parts.get(1), parts.subList(2, parts.size()));
            }
            default -> requireNonNull(BY_TAG.get(tag)).parser().apply(body);
        };
    }

    private Object constant(List<@Nullable Object> parts) {
        return Arrays.stream(known(enums, parts.get(0)).getEnumConstants())
                .filter(constant -> ((Enum<?>) constant).name().equals(parts.get(1)))
                .findFirst()
                .orElseThrow();
    }

    private static <T> T known(Map<String, T> types, @Nullable Object name) {
        T type = types.get(String.valueOf(name));
        if (type == null) {
            throw new UnknownTypeException();
        }
        return type;
    }

    /** Gets to know the enums and records in a key. */
    void meet(Object key) {
        if (!BY_TYPE.containsKey(key.getClass())) {
            write(key);
        }
    }

    /** Every key that an operator may mean by a text: {@code 42} is a string, an int, a long and more. */
    static List<Object> readings(String text) {
        return SCALARS.stream()
                .flatMap(scalar -> {
                    try {
                        return Stream.of(scalar.parser().apply(text));
                    } catch (RuntimeException notOfThatType) {
                        return Stream.empty();
                    }
                })
                .filter(key -> key.toString().equalsIgnoreCase(text))
                .toList();
    }

    /** How an operator would write a key; none for a composite. */
    static @Nullable String plainText(Object key) {
        if (key instanceof Enum<?> constant) {
            return constant.name();
        }
        return BY_TYPE.containsKey(key.getClass()) ? key.toString() : null;
    }

    /** A key names a class that the node has not met in any key. */
    @SuppressWarnings("serial")
    static final class UnknownTypeException extends RuntimeException {

        UnknownTypeException() {
            super(null, null, false, false);
        }
    }

    private record Scalar(char tag, Class<?> type, Function<String, Object> parser) {}

    /** @param signature the names of the components, which another build of the application may have changed */
    private record Shape(Constructor<?> constructor, List<Field> fields, String signature) {

        static Shape of(Class<?> type) {
            List<Field> fields = Arrays.stream(type.getRecordComponents())
                    .map(component -> requireNonNull(ReflectionUtils.findField(type, component.getName())))
                    .toList();
            fields.forEach(ReflectionUtils::makeAccessible);
            return new Shape(
                    BeanUtils.getResolvableConstructor(type),
                    fields,
                    fields.stream().map(Field::getName).collect(Collectors.joining(",")));
        }

        Object make(@Nullable Object theirSignature, List<@Nullable Object> components) {
            Assert.isTrue(signature.equals(theirSignature), "The record has other components here");
            return BeanUtils.instantiateClass(constructor, components.toArray());
        }
    }
}
