package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.schema.RegistryUnavailableException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The layout of an Avro body, which is all that recognising one needs. Translation must work without Avro's library. */
final class AvroOutline {

    private static final JsonMapper SCHEMAS =
            JsonMapper.builder().enable(JsonReadFeature.ALLOW_JAVA_COMMENTS).build();

    private static final int MAX_DEPTH = 600;

    /** Nulls and empty records take no bytes, so a body's length alone does not bound the work. */
    private static final int STEPS_PER_BYTE = 100;

    private static final int SPARE_STEPS = 100_000;

    private final Map<String, Layout> named = new HashMap<>();

    private final Layout root;

    /** @param references the texts that it refers to, each after those that it depends on */
    AvroOutline(String schema, Iterable<String> references) {
        references.forEach(text -> layout(SCHEMAS.readTree(text), ""));
        JsonNode type = SCHEMAS.readTree(schema);
        // Confluent's format writes a top-level bytes without Avro's length.
        boolean raw = (type.isObject() ? type.path("type") : type)
                .stringValueOpt()
                .filter("bytes"::equals)
                .isPresent();
        this.root = raw ? walk -> Varints.skip(walk.in, walk.in.remaining()) : layout(type, "");
    }

    /** Passes over one value. Throws as {@link Varints} does if there is none. */
    void skip(ByteBuffer body) {
        new Walk(body).over(root);
    }

    private Layout layout(JsonNode type, String namespace) {
        if (type.isArray()) {
            List<Layout> branches =
                    type.valueStream().map(branch -> layout(branch, namespace)).toList();
            return walk -> walk.over(branches.get(walk.index(branches.size())));
        }
        if (!type.isObject()) {
            return byName(type.stringValue(), namespace);
        }
        JsonNode kind = type.required("type");
        return switch (kind.stringValueOpt().orElse("")) {
            case "record", "error", "enum", "fixed" -> define(type, namespace);
            case "array" -> blocks(layout(type.required("items"), namespace));
            case "map" -> blocks(inTurn(List.of(byName("string", ""), layout(type.required("values"), namespace))));
            default -> layout(kind, namespace);
        };
    }

    private Layout define(JsonNode type, String enclosing) {
        String name = RecordNames.fullName(
                type.required("name").stringValue(),
                type.path("namespace").stringValueOpt().orElse(enclosing));
        String namespace = name.substring(0, Math.max(0, name.lastIndexOf('.')));
        Layout layout = switch (type.required("type").stringValue()) {
            case "enum" -> {
                int symbols = type.required("symbols").size();
                yield walk -> walk.index(symbols);
            }
            case "fixed" -> fixed(type.required("size").asInt());
            default ->
                inTurn(type.required("fields")
                        .valueStream()
                        .map(field -> layout(field.required("type"), namespace))
                        .toList());
        };
        named.put(name, layout);
        return layout;
    }

    private Layout byName(String name, String namespace) {
        return switch (name) {
            case "null" -> fixed(0);
            case "boolean" -> walk -> require((walk.in.get() & ~1) == 0);
            case "int" -> walk -> require(Varints.unsignedLong(walk.in) >>> Integer.SIZE == 0);
            case "long" -> walk -> Varints.unsignedLong(walk.in);
            case "float" -> fixed(Float.BYTES);
            case "double" -> fixed(Double.BYTES);
            case "bytes", "string" -> walk -> Varints.skip(walk.in, Varints.zigzagLong(walk.in));
            default -> {
                // Looked up on use, since a schema may name a type before it defines it.
                String full = RecordNames.fullName(name, namespace);
                yield walk -> {
                    Layout layout = named.getOrDefault(full, named.get(name));
                    if (layout == null) {
                        throw new RegistryUnavailableException(
                                "An Avro schema names the type " + full
                                        + ", and neither it nor its references define it.",
                                null);
                    }
                    layout.skip(walk);
                };
            }
        };
    }

    private static Layout fixed(int size) {
        return walk -> Varints.skip(walk.in, size);
    }

    private static Layout inTurn(List<Layout> parts) {
        return walk -> parts.forEach(walk::over);
    }

    /** A negative count is followed by the block's size. */
    private static Layout blocks(Layout item) {
        return walk -> {
            for (long count = Varints.zigzagLong(walk.in); count != 0; count = Varints.zigzagLong(walk.in)) {
                if (count < 0) {
                    Varints.unsignedLong(walk.in);
                }
                for (long left = Math.abs(count); left != 0; left--) {
                    walk.over(item);
                }
            }
        };
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw new IllegalArgumentException();
        }
    }

    private interface Layout {

        void skip(Walk walk);
    }

    private static final class Walk {

        private final ByteBuffer in;

        private long stepsLeft;

        private int depth;

        Walk(ByteBuffer in) {
            this.in = in;
            this.stepsLeft = (long) STEPS_PER_BYTE * in.remaining() + SPARE_STEPS;
        }

        void over(Layout layout) {
            require(--stepsLeft >= 0 && ++depth <= MAX_DEPTH);
            layout.skip(this);
            depth--;
        }

        int index(int choices) {
            long index = Varints.zigzagLong(in);
            require(index >= 0 && index < choices);
            return (int) index;
        }
    }
}
