package dev.twinkafka.internal.schema.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.schema.SchemaException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A JSON Schema. The body is the JSON itself.
 *
 * @param validator run in both directions; with validation off, it only requires JSON
 */
record JsonFormat(String title, Consumer<byte[]> validator, JsonValues json, ValueMemory memory) implements Format {

    @Override
    public DecodedValue read(byte[] body) {
        validator.accept(body);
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
