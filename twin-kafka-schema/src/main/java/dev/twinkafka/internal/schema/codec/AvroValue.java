package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.schema.SchemaException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** An Avro body that is known to fit its schema, so Avro's own readers can trust the lengths in it. */
final class AvroValue implements DecodedValue {

    /** Leaves logical types as their underlying values, as Confluent's deserializer does by default. */
    private static final GenericData PLAIN = new GenericData().setFastReaderEnabled(false);

    /** Also takes a {@code BigDecimal}, an {@code Instant} and the like for a logical type. */
    private static final GenericData CONVERTING = new GenericData();

    static {
        List.of(
                        new Conversions.DecimalConversion(),
                        new Conversions.UUIDConversion(),
                        new TimeConversions.DateConversion(),
                        new TimeConversions.TimeMillisConversion(),
                        new TimeConversions.TimeMicrosConversion(),
                        new TimeConversions.TimestampMillisConversion(),
                        new TimeConversions.TimestampMicrosConversion(),
                        new TimeConversions.TimestampNanosConversion(),
                        new TimeConversions.LocalTimestampMillisConversion(),
                        new TimeConversions.LocalTimestampMicrosConversion(),
                        new TimeConversions.LocalTimestampNanosConversion())
                .forEach(CONVERTING::addLogicalTypeConversion);
    }

    private final Schema schema;

    private final byte[] body;

    private final ValueMemory memory;

    private byte @Nullable [] json;

    private AvroValue(Schema schema, byte[] body, ValueMemory memory) {
        this.memory = memory;
        this.schema = schema;
        this.body = body;
    }

    /** Checks a body that came from outside. */
    static AvroValue read(Schema schema, byte[] body, ValueMemory memory) {
        AvroValue value = new AvroValue(schema, body, memory);
        value.json();
        return value;
    }

    static AvroValue of(Schema schema, @Nullable Object datum) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try {
            DatumWriter<@Nullable Object> writer = datum instanceof SpecificRecord
                    ? AvroFields.specificWriter(schema, GeneratedModel.of(datum.getClass()))
                    : AvroFields.genericWriter(schema, CONVERTING);
            writer.write(datum, EncoderFactory.get().directBinaryEncoder(body, null));
        } catch (IOException | RuntimeException ex) {
            throw new SchemaException(
                    "The Avro record does not fit its own schema: " + AvroFields.describe(ex) + ".", null);
        }
        return new AvroValue(schema, body.toByteArray(), ValueMemory.UNBOUNDED);
    }

    static Object wrapIfAvro(Object value) {
        return value instanceof GenericContainer avro ? of(avro.getSchema(), avro) : value;
    }

    static boolean isAvroType(Class<?> type) {
        return IndexedRecord.class.isAssignableFrom(type);
    }

    @Override
    public byte[] json() {
        if (json == null) {
            json = AvroToJson.convert(schema, body, memory);
        }
        return json;
    }

    @Override
    public @Nullable Object asAvro(Class<?> type) {
        if (!isAvroType(type)) {
            return null;
        }
        Supplier<Object> read = () -> type.isAssignableFrom(GenericData.Record.class) ? generic() : generated(type);
        Object record = json == null ? read.get() : memory.withTreeOf(json, read);
        if (!type.isInstance(record)) {
            throw new SchemaException(
                    "The value is an Avro " + schema.getFullName() + ", not a " + type.getName() + ".", null);
        }
        return record;
    }

    boolean hasSchema(Schema other) {
        return schema.equals(other);
    }

    byte[] body() {
        return body;
    }

    AvroOrigin origin() {
        return AvroOrigin.of(schema, generic());
    }

    Object generic() {
        return readWith(() -> new GenericDatumReader<>(schema, schema, PLAIN), "a generic record");
    }

    private Object generated(Class<?> type) {
        return readWith(
                () -> {
                    GeneratedModel model = GeneratedModel.of(type);
                    return AvroFields.specificReader(schema, model.getSchema(type), model);
                },
                type.getName());
    }

    private Object readWith(Supplier<DatumReader<Object>> reader, String target) {
        try {
            return reader.get().read(null, DecoderFactory.get().binaryDecoder(body, null));
        } catch (IOException | RuntimeException ex) {
            throw new SchemaException(
                    "An Avro " + schema.getFullName() + " cannot be read as " + target + ": " + AvroFields.describe(ex)
                            + ".",
                    null);
        }
    }
}
