package dev.twinkafka.internal.schema.codec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Avro's logical types as the text that stands for them in JSON. Both directions throw on a value out of range. */
final class LogicalText {

    private static final Map<String, ChronoUnit> UNITS =
            Map.of("millis", ChronoUnit.MILLIS, "micros", ChronoUnit.MICROS, "nanos", ChronoUnit.NANOS);

    private LogicalText() {}

    /** The text for an int or long, or null if the schema has no date or time type. */
    static @Nullable String format(Schema schema, long value) {
        return switch (kind(schema)) {
            case "date" -> LocalDate.ofEpochDay(value).toString();
            case "time" ->
                DateTimeFormatter.ISO_LOCAL_TIME.format(
                        LocalTime.ofNanoOfDay(Math.multiplyExact(value, nanosPerUnit(schema))));
            case "timestamp" -> Instant.EPOCH.plus(value, unit(schema)).toString();
            case "local-timestamp" ->
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                        Instant.EPOCH.plus(value, unit(schema)).atOffset(ZoneOffset.UTC));
            default -> null;
        };
    }

    /** The text for bytes or a fixed, or null if the schema is neither a decimal nor a UUID. */
    static @Nullable String format(Schema schema, byte[] value) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            // Printing takes more than linear time, so the declared precision bounds the work.
            BigInteger unscaled = value.length == 0 ? BigInteger.ZERO : new BigInteger(value);
            if (unscaled.bitLength() > 4L * decimal.getPrecision() + Long.SIZE) {
                throw new ArithmeticException();
            }
            return new BigDecimal(unscaled, decimal.getScale()).toPlainString();
        }
        if (kind(schema).equals("uuid")) {
            ByteBuffer halves = ByteBuffer.wrap(value);
            return new UUID(halves.getLong(), halves.getLong()).toString();
        }
        return null;
    }

    /** The int or long for a date or time. Digits finer than the type's unit are dropped. */
    static long parseTime(Schema schema, String text) {
        return switch (kind(schema)) {
            case "date" -> LocalDate.parse(text).toEpochDay();
            case "time" -> LocalTime.parse(text).toNanoOfDay() / nanosPerUnit(schema);
            case "timestamp" -> sinceEpoch(schema, OffsetDateTime.parse(text).toInstant());
            case "local-timestamp" ->
                sinceEpoch(schema, LocalDateTime.parse(text).toInstant(ZoneOffset.UTC));
            default -> throw new IllegalArgumentException();
        };
    }

    /** The bytes of a decimal, padded where the schema is a fixed. It is never rounded. */
    static byte[] decimalBytes(Schema schema, LogicalTypes.Decimal type, BigDecimal number) {
        BigDecimal value = number.stripTrailingZeros();
        // Checked before scaling, which for 1e999999999 would fill the heap.
        if (value.signum() != 0
                && (value.scale() > type.getScale()
                        || (long) value.precision() - value.scale() > type.getPrecision() - type.getScale())) {
            throw new ArithmeticException();
        }
        Conversions.DecimalConversion conversion = new Conversions.DecimalConversion();
        return schema.getType() == Schema.Type.FIXED
                ? conversion.toFixed(value, schema, type).bytes()
                : conversion.toBytes(value, schema, type).array();
    }

    static byte[] uuidBytes(Schema schema, String text) {
        return new Conversions.UUIDConversion()
                .toFixed(UUID.fromString(text), schema, schema.getLogicalType())
                .bytes();
    }

    /** The logical type's name without its unit; empty if there is none. */
    static String kind(Schema schema) {
        LogicalType type = schema.getLogicalType();
        if (type == null) {
            return "";
        }
        int dash = type.getName().lastIndexOf('-');
        return dash > 0 && UNITS.containsKey(type.getName().substring(dash + 1))
                ? type.getName().substring(0, dash)
                : type.getName();
    }

    private static long sinceEpoch(Schema schema, Instant instant) {
        long nanos = nanosPerUnit(schema);
        return Math.addExact(
                Math.multiplyExact(instant.getEpochSecond(), TimeUnit.SECONDS.toNanos(1) / nanos),
                instant.getNano() / nanos);
    }

    private static long nanosPerUnit(Schema schema) {
        return unit(schema).getDuration().toNanos();
    }

    private static ChronoUnit unit(Schema schema) {
        String name = schema.getLogicalType().getName();
        return requireNonNull(UNITS.get(name.substring(name.lastIndexOf('-') + 1)));
    }
}
