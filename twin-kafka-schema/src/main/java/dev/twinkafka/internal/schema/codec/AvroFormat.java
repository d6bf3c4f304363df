package dev.twinkafka.internal.schema.codec;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.schema.RegistryUnavailableException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** An Avro schema. */
final class AvroFormat implements Format {

    private final Schema schema;

    private final JsonValues json;

    private final ValueMemory memory;

    AvroFormat(String text, Map<String, String> references, JsonValues json, ValueMemory memory) {
        this.memory = memory;
        this.json = json;
        try {
            // The registry has accepted these names and defaults, and records written with them exist.
            Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
            references.values().stream().distinct().forEach(parser::parse);
            this.schema = parser.parse(text);
        } catch (RuntimeException ex) {
            throw new RegistryUnavailableException("The Avro schema cannot be parsed: " + ex.getMessage(), ex);
        }
    }

    @Override
    public DecodedValue read(byte[] body) {
        return isRawBytes() ? AvroValue.of(schema, ByteBuffer.wrap(body)) : AvroValue.read(schema, body, memory);
    }

    @Override
    public byte[] write(Object value) {
        if (isRawBytes()) {
            return value instanceof byte[] raw ? raw : rawBytes(json.json(value));
        }
        if (value instanceof AvroValue avro) {
            return avro.hasSchema(schema) ? avro.body() : body(avro.json(), avro::origin);
        }
        return body(
                schema.getType() == Schema.Type.STRING ? json.json(value) : json.document(value),
                () -> AvroOrigin.NONE);
    }

    @Override
    public Object toSerde(byte[] body, ClassLoader loader) {
        return isRawBytes() ? body : AvroValue.read(schema, body, memory).generic();
    }

    @Override
    public DecodedValue fromSerde(Object value) {
        if (value instanceof byte[] raw) {
            return read(raw);
        }
        return AvroValue.wrapIfAvro(value) instanceof AvroValue avro ? avro : AvroValue.of(schema, value);
    }

    private byte[] body(byte[] document, Supplier<AvroOrigin> origin) {
        return memory.withTreeOf(
                document,
                () -> AvroValue.of(schema, datum(document, origin.get())).body());
    }

    private byte[] rawBytes(byte[] document) {
        return memory.withTreeOf(
                document, () -> ((ByteBuffer) requireNonNull(datum(document, AvroOrigin.NONE))).array());
    }

    private @Nullable Object datum(byte[] document, AvroOrigin origin) {
        return new JsonToAvro().convert(schema, Json.parse(document), origin);
    }

    /** Confluent's format writes a top-level {@code bytes} without Avro's length. */
    private boolean isRawBytes() {
        return schema.getType() == Schema.Type.BYTES;
    }
}
