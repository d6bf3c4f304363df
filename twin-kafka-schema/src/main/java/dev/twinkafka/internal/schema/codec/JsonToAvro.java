package dev.twinkafka.internal.schema.codec;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.schema.SchemaException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Fits one plain JSON document to an Avro schema. Messages name the place, and never quote a value. */
final class JsonToAvro {

    private static final Set<String> NON_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    private static final int MAX_DECIMAL_LENGTH = 1_000;

    /** What each branch made of each object. Without it, nested unions of records take exponential time. */
    private final Map<JsonNode, Map<Schema, Object>> tried = new IdentityHashMap<>();

    @Nullable
    Object convert(Schema schema, JsonNode document, AvroOrigin origin) {
        try {
            return value(schema, document, origin, 0);
        } catch (Mismatch mismatch) {
            throw new SchemaException(
                    "The value does not fit the schema at $" + mismatch.path() + ": " + mismatch.getMessage() + ".",
                    null);
        }
    }

    private @Nullable Object value(Schema schema, JsonNode node, AvroOrigin origin, int depth) {
        if (depth > AvroToJson.MAX_DEPTH) {
            throw new SchemaException("The value nests more than " + AvroToJson.MAX_DEPTH + " levels deep.", null);
        }
        if (schema.isUnion()) {
            return union(schema, node, origin, depth);
        }
        if (origin.rulesOut(schema)) {
            throw new Mismatch("", "expected " + describe(schema) + ", found " + origin.name());
        }
        if (preference(schema, node) == 0) {
            throw expected(schema, node);
        }
        try {
            return switch (schema.getType()) {
                case NULL, UNION -> null;
                case BOOLEAN -> node.booleanValue();
                case INT -> Math.toIntExact(whole(schema, node));
                case LONG -> whole(schema, node);
                case FLOAT -> (float) real(node, Number::floatValue);
                case DOUBLE -> real(node, Number::doubleValue);
                case STRING -> node.stringValue();
                case BYTES -> ByteBuffer.wrap(binary(schema, node));
                case FIXED -> new GenericData.Fixed(schema, binary(schema, node));
                case ENUM -> symbol(schema, node.stringValue());
                case RECORD -> record(schema, node, origin, depth + 1);
                case ARRAY -> array(schema, node, origin, depth + 1);
                case MAP -> map(schema, node, origin, depth + 1);
            };
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException ex) {
            throw new Mismatch("", "this " + describe(node) + " is not a valid " + describe(schema));
        }
    }

    /** How naturally a JSON value is of an Avro type: 0 for not at all. A union tries the highest first. */
    private static int preference(Schema schema, JsonNode node) {
        boolean logical = schema.getLogicalType() != null;
        boolean decimal = schema.getLogicalType() instanceof LogicalTypes.Decimal;
        boolean nonFinite = node.isString() && NON_FINITE.contains(node.stringValue());
        return switch (schema.getType()) {
            case NULL -> node.isNull() ? 1 : 0;
            case BOOLEAN -> node.isBoolean() ? 1 : 0;
            case INT, LONG -> node.isIntegralNumber() ? 5 : node.isNumber() || (logical && node.isString()) ? 2 : 0;
            case DOUBLE -> node.isNumber() ? 4 : nonFinite ? 2 : 0;
            case FLOAT -> node.isNumber() ? 3 : nonFinite ? 2 : 0;
            case STRING, ENUM -> node.isString() ? 3 : 0;
            case BYTES, FIXED -> node.isString() || (decimal && node.isNumber()) ? 1 : 0;
            case RECORD, MAP -> node.isObject() ? 1 : 0;
            case ARRAY -> node.isArray() ? 1 : 0;
            case UNION -> 0;
        };
    }

    private @Nullable Object union(Schema union, JsonNode node, AvroOrigin origin, int depth) {
        List<Schema> branches = origin.closest(union.getTypes()).stream()
                .filter(branch -> preference(branch, node) > 0)
                .sorted(Comparator.comparingInt(branch -> -preference(branch, node)))
                .toList();
        if (branches.size() == 1) {
            return value(branches.get(0), node, origin, depth);
        }
        Mismatch closest = origin.isKnown()
                ? new Mismatch("", "no branch of " + describe(union) + " takes this " + origin.name())
                : expected(union, node);
        for (Schema branch : branches) {
            Object result = attempt(branch, node, origin, depth);
            if (!(result instanceof Mismatch mismatch)) {
                if (origin.isKnown()) {
                    refuseRivals(branch, branches, node, origin, depth);
                }
                return result;
            }
            closest = mismatch.path().length() > closest.path().length() ? mismatch : closest;
        }
        throw closest;
    }

    /** An Avro value was of one type, so a guess between two that fit equally well could change its meaning. */
    private void refuseRivals(Schema chosen, List<Schema> branches, JsonNode node, AvroOrigin origin, int depth) {
        for (Schema rival : branches) {
            if (!rival.equals(chosen)
                    && preference(rival, node) == preference(chosen, node)
                    && !(attempt(rival, node, origin, depth) instanceof Mismatch)) {
                throw new SchemaException(
                        "The value is ambiguous: its " + origin.name() + " fits both " + chosen.getFullName() + " and "
                                + rival.getFullName()
                                + " of a union. Give the branch that is meant the same name, or an alias.",
                        null);
            }
        }
    }

    private Object attempt(Schema branch, JsonNode node, AvroOrigin origin, int depth) {
        Map<Schema, Object> results = tried.computeIfAbsent(node, key -> new IdentityHashMap<>(2));
        Object result = results.get(branch);
        if (result == null) {
            try {
                result = requireNonNull(value(branch, node, origin, depth));
            } catch (Mismatch mismatch) {
                result = mismatch;
            }
            results.put(branch, result);
        }
        return result;
    }

    private GenericData.Record record(Schema schema, JsonNode node, AvroOrigin origin, int depth) {
        GenericData.Record record = new GenericData.Record(schema);
        Set<String> used = new HashSet<>();
        for (Schema.Field field : schema.getFields()) {
            String name = node.has(field.name())
                    ? field.name()
                    : field.aliases().stream().filter(node::has).findFirst().orElse(null);
            used.add(name);
            record.put(
                    field.pos(),
                    name == null
                            ? absent(field)
                            : child(field.schema(), node.get(name), origin.child(name), depth, name));
        }
        for (Map.Entry<String, JsonNode> property : node.properties()) {
            if (!used.contains(property.getKey()) && !property.getValue().isNull()) {
                throw new Mismatch(
                        "." + Places.undeclared(property.getKey()),
                        schema.getFullName() + " has no such field, so its value would be lost");
            }
        }
        return record;
    }

    private static @Nullable Object absent(Schema.Field field) {
        try {
            if (field.hasDefaultValue()) {
                return GenericData.get().getDefaultValue(field);
            }
        } catch (AvroRuntimeException invalidDefault) {
            throw new Mismatch("." + field.name(), "the field is missing, and its default is not of its type");
        }
        if (field.schema().isNullable()) {
            return null;
        }
        throw new Mismatch("." + field.name(), "the field is missing, and has no default");
    }

    private List<@Nullable Object> array(Schema schema, JsonNode node, AvroOrigin origin, int depth) {
        List<@Nullable Object> items = new ArrayList<>(node.size());
        for (JsonNode item : node) {
            items.add(child(schema.getElementType(), item, origin.item(items.size()), depth, items.size()));
        }
        return items;
    }

    private Map<String, @Nullable Object> map(Schema schema, JsonNode node, AvroOrigin origin, int depth) {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        node.properties()
                .forEach(entry -> entries.put(
                        entry.getKey(),
                        child(
                                schema.getValueType(),
                                entry.getValue(),
                                origin.child(entry.getKey()),
                                depth,
                                Places.ANY_KEY)));
        return entries;
    }

    private @Nullable Object child(Schema schema, JsonNode node, AvroOrigin origin, int depth, Object nameOrIndex) {
        try {
            return value(schema, node, origin, depth);
        } catch (Mismatch mismatch) {
            throw mismatch.under(nameOrIndex instanceof Integer ? "[" + nameOrIndex + "]" : "." + nameOrIndex);
        }
    }

    private static long whole(Schema schema, JsonNode node) {
        return node.isString()
                ? LogicalText.parseTime(schema, node.stringValue())
                : node.decimalValue().longValueExact();
    }

    private static double real(JsonNode node, ToDoubleFunction<Number> narrowing) {
        if (node.isString()) {
            return Double.parseDouble(node.stringValue());
        }
        double value = narrowing.applyAsDouble(node.numberValue());
        if (Double.isInfinite(value)) {
            throw new ArithmeticException();
        }
        return value;
    }

    private static byte[] binary(Schema schema, JsonNode node) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            if (node.isString() && node.stringValue().length() > MAX_DECIMAL_LENGTH) {
                throw new ArithmeticException();
            }
            return LogicalText.decimalBytes(
                    schema, decimal, node.isString() ? new BigDecimal(node.stringValue()) : node.decimalValue());
        }
        byte[] bytes = LogicalText.kind(schema).equals("uuid")
                ? LogicalText.uuidBytes(schema, node.stringValue())
                : Base64.getDecoder().decode(node.stringValue());
        if (schema.getType() == Schema.Type.FIXED && bytes.length != schema.getFixedSize()) {
            throw new IllegalArgumentException();
        }
        return bytes;
    }

    private static GenericData.EnumSymbol symbol(Schema schema, String symbol) {
        if (!schema.hasEnumSymbol(symbol)) {
            throw new IllegalArgumentException();
        }
        return new GenericData.EnumSymbol(schema, symbol);
    }

    private static Mismatch expected(Schema schema, JsonNode node) {
        return new Mismatch("", "expected " + describe(schema) + ", found " + describe(node));
    }

    private static String describe(JsonNode node) {
        return node.getNodeType().name().toLowerCase(Locale.ROOT);
    }

    static String describe(Schema schema) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return "decimal(" + decimal.getPrecision() + "," + decimal.getScale() + ")";
        }
        if (schema.getLogicalType() != null) {
            return schema.getLogicalType().getName();
        }
        return switch (schema.getType()) {
            case UNION -> schema.getTypes().stream().map(JsonToAvro::describe).collect(Collectors.joining(" or "));
            case BYTES -> "base64 string";
            case FIXED -> "base64 string of " + schema.getFixedSize() + " bytes";
            case ENUM -> "symbol of " + schema.getFullName();
            default -> schema.getFullName();
        };
    }
}
