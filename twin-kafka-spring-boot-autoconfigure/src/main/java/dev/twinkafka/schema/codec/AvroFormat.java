package dev.twinkafka.schema.codec;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.schema.DecodedValue;
import dev.twinkafka.schema.SchemaException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** An Avro schema. */
final class AvroFormat implements Format {

    private final Schema schema;

    private final JsonValues json;

    AvroFormat(String text, Map<String, String> references, JsonValues json) {
        this.json = json;
        try {
            // The registry has accepted these names and defaults, and records written with them exist.
            Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
            references.values().stream().distinct().forEach(parser::parse);
            this.schema = parser.parse(text);
        } catch (RuntimeException ex) {
            throw new SchemaException("The Avro schema cannot be parsed: " + ex.getMessage(), ex);
        }
    }

    @Override
    public DecodedValue read(byte[] body) {
        return isRawBytes() ? AvroValue.of(schema, ByteBuffer.wrap(body)) : AvroValue.read(schema, body);
    }

    @Override
    public byte[] write(Object value) {
        if (isRawBytes()) {
            return value instanceof byte[] raw ? raw : ((ByteBuffer) requireNonNull(datum(json.json(value)))).array();
        }
        if (value instanceof AvroValue avro) {
            return avro.hasSchema(schema)
                    ? avro.body()
                    : AvroValue.of(schema, new JsonToAvro().convert(schema, Json.parse(avro.json()), avro.origin()))
                            .body();
        }
        return AvroValue.of(
                        schema, datum(schema.getType() == Schema.Type.STRING ? json.json(value) : json.document(value)))
                .body();
    }

    @Override
    public Object toSerde(byte[] body, ClassLoader loader) {
        return isRawBytes() ? body : AvroValue.read(schema, body).generic();
    }

    @Override
    public DecodedValue fromSerde(Object value) {
        if (value instanceof byte[] raw) {
            return read(raw);
        }
        return AvroValue.wrapIfAvro(value) instanceof AvroValue avro ? avro : AvroValue.of(schema, value);
    }

    private @Nullable Object datum(byte[] document) {
        return new JsonToAvro().convert(schema, Json.parse(document), AvroOrigin.NONE);
    }

    /** Confluent's format writes a top-level {@code bytes} without Avro's length. */
    private boolean isRawBytes() {
        return schema.getType() == Schema.Type.BYTES;
    }
}
