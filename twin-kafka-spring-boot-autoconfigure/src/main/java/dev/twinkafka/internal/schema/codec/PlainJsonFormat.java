package dev.twinkafka.internal.schema.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.internal.schema.wire.RecordNames;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaType;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A JSON Schema with validation off: the body only has to be JSON. */
final class PlainJsonFormat implements Format {

    private final String title;

    private final JsonValues json;

    private final ValueMemory memory;

    PlainJsonFormat(String text, JsonValues json, ValueMemory memory) {
        this.title = RecordNames.of(SchemaDefinition.of(SchemaType.JSON, text), List.of())
                .orElse("");
        this.json = json;
        this.memory = memory;
    }

    @Override
    public DecodedValue read(byte[] body) {
        Json.countTokens(body);
        return new Value(body);
    }

    @Override
    public byte[] write(Object value) {
        return read(json.document(value)).json();
    }

    /**
     * Confluent's field rules walk Jackson 2's trees, and its serializer takes a tree in an envelope.
     * The schema in the envelope only names the record: the registered one is applied.
     */
    @Override
    public Object toSerde(byte[] body, ClassLoader loader) {
        byte[] enveloped = memory.withTreeOf(body, () -> {
            ObjectNode envelope = Json.MAPPER.createObjectNode();
            envelope.putObject("schema").put("title", title);
            envelope.set("payload", Json.parse(body));
            return Json.MAPPER.writeValueAsBytes(envelope);
        });
        return Jackson2.readTree(enveloped, loader);
    }

    @Override
    public DecodedValue fromSerde(Object value) {
        return new Value(Jackson2.isTree(value) ? value.toString().getBytes(UTF_8) : json.json(value));
    }

    record Value(byte[] json) implements DecodedValue {

        @Override
        public @Nullable Object asAvro(Class<?> type) {
            if (Library.AVRO.isPresent() && AvroValue.isAvroType(type)) {
                throw new SchemaException(
                        "The value has a JSON Schema, so it cannot be read as the Avro type " + type.getName() + ".",
                        null);
            }
            return null;
        }
    }
}
