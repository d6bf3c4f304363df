package dev.twinkafka.internal.listener;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An object's type in the three parts that Spring's JSON deserializer builds it from.
 *
 * @param content the class of a collection's elements, or of a map's values
 * @param key the class of a map's keys
 */
record JsonType(
        Class<?> type, @Nullable Class<?> content, @Nullable Class<?> key) {

    /** Null for what is not written from a class of its own: bytes, text, a JSON tree or an Avro record. */
    static @Nullable JsonType of(@Nullable Object value) {
        if (value == null
                || value instanceof byte[]
                || value instanceof JsonNode
                || Conversions.isText(value)
                || Conversions.isAvro(value.getClass())) {
            return null;
        }
        // A reader could not build the classes behind List.of and Map.of.
        if (value instanceof Map<?, ?> map) {
            return new JsonType(LinkedHashMap.class, commonClass(map.values()), commonClass(map.keySet()));
        }
        return value instanceof Collection<?> all
                ? new JsonType(ArrayList.class, commonClass(all), null)
                : new JsonType(value.getClass(), null, null);
    }

    /** Whether it is only maps, lists and Java's own scalars, as any JSON can be read. */
    boolean isGeneric() {
        return content != null && content.getName().startsWith("java.");
    }

    private static Class<?> commonClass(Collection<?> values) {
        List<? extends Class<?>> classes = values.stream()
                .filter(Objects::nonNull)
                .map(value -> value instanceof Map || value instanceof Collection ? Object.class : value.getClass())
                .distinct()
                .limit(2)
                .toList();
        return classes.size() == 1 ? classes.get(0) : Object.class;
    }
}
