package dev.twinkafka.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the control topic. The layout, version 1, is in docs/internals/formats.md.
 *
 * @param value null to delete the entry
 * @param offset -1 until it has been written and read back
 */
public record ControlRecord(
        String kind, List<String> key, @Nullable List<String> value, long offset) {

    private static final String VERSION = "twin1";

    public static ControlRecord of(String kind, List<?> key, @Nullable List<?> value) {
        return new ControlRecord(kind, texts(key), value == null ? null : texts(value), -1);
    }

    private static List<String> texts(List<?> fields) {
        return fields.stream().map(String::valueOf).toList();
    }

    /** Null for a record that is damaged, foreign or of another version. */
    public static @Nullable ControlRecord parse(byte @Nullable [] key, byte @Nullable [] value, long offset) {
        try {
            List<String> fields = key == null ? List.of() : split(key);
            return fields.size() < 2 || !fields.get(0).equals(VERSION)
                    ? null
                    : new ControlRecord(
                            fields.get(1),
                            fields.subList(2, fields.size()),
                            value == null ? null : split(value),
                            offset);
        } catch (IllegalArgumentException damaged) {
            return null;
        }
    }

    /** Reads the fields of an entry that is not deleted; empty if they are not what the reader expects. */
    public <T> Optional<T> read(BiFunction<List<String>, List<String>, T> reader) {
        try {
            return value == null ? Optional.empty() : Optional.of(reader.apply(key, value));
        } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
            return Optional.empty();
        }
    }

    byte[] keyBytes() {
        return join(Stream.concat(Stream.of(VERSION, kind), key.stream()));
    }

    byte @Nullable [] valueBytes() {
        return value == null ? null : join(value.stream());
    }

    private static byte[] join(Stream<String> fields) {
        return fields.map(field -> URLEncoder.encode(field, UTF_8))
                .collect(Collectors.joining(" "))
                .getBytes(UTF_8);
    }

    private static List<String> split(byte[] bytes) {
        return Stream.of(new String(bytes, UTF_8).split(" ", -1))
                .map(field -> URLDecoder.decode(field, UTF_8))
                .toList();
    }
}
