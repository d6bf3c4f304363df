package dev.twinkafka.internal.schema.codec;

import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * What one place in a JSON document was in the Avro value that it came from. JSON alone forgets a union's branch.
 *
 * @param siblings the branches of the union that the value was in, its own included
 */
record AvroOrigin(
        @Nullable Schema type,
        List<Schema> siblings,
        @Nullable Object datum) {

    /** For JSON that never was Avro. */
    static final AvroOrigin NONE = new AvroOrigin(null, List.of(), null);

    static AvroOrigin of(Schema schema, @Nullable Object datum) {
        if (!schema.isUnion()) {
            return new AvroOrigin(schema, List.of(), datum);
        }
        List<Schema> branches = schema.getTypes();
        return new AvroOrigin(branches.get(GenericData.get().resolveUnion(schema, datum)), branches, datum);
    }

    boolean isKnown() {
        return type != null;
    }

    String name() {
        return type == null ? "value" : type.getFullName();
    }

    /** A record's field or a map's value. */
    AvroOrigin child(String name) {
        if (type != null && datum instanceof GenericRecord record) {
            return of(type.getField(name).schema(), record.get(name));
        }
        if (type != null && datum instanceof Map<?, ?> map) {
            return of(type.getValueType(), map.get(map.containsKey(name) ? name : new Utf8(name)));
        }
        return NONE;
    }

    AvroOrigin item(int index) {
        return type != null && datum instanceof List<?> items ? of(type.getElementType(), items.get(index)) : NONE;
    }

    /** The branches that are most like the one that the value was in. */
    List<Schema> closest(List<Schema> branches) {
        if (type == null) {
            return branches;
        }
        List<Schema> open =
                branches.stream().filter(branch -> !rulesOut(branch)).toList();
        int best =
                open.stream().mapToInt(branch -> likeness(type, branch)).max().orElse(0);
        return open.stream().filter(branch -> likeness(type, branch) == best).toList();
    }

    /** Whether a named type stands for another branch of the value's union, as Created does beside Deleted. */
    boolean rulesOut(Schema target) {
        if (type == null || !isNamed(type) || !isNamed(target)) {
            return false;
        }
        int own = Math.max(1, likeness(type, target));
        return siblings.stream().anyMatch(sibling -> likeness(sibling, target) > own);
    }

    /** 3 for the same full name or an alias, 2 for the same simple name, 1 for the same type, else 0. */
    private static int likeness(Schema source, Schema target) {
        if (source.getType() != target.getType()) {
            return 0;
        }
        if (source.getFullName().equals(target.getFullName())
                || target.getAliases().contains(source.getFullName())) {
            return 3;
        }
        return source.getName().equals(target.getName()) ? 2 : 1;
    }

    private static boolean isNamed(Schema schema) {
        return switch (schema.getType()) {
            case RECORD, ENUM, FIXED -> true;
            default -> false;
        };
    }
}
