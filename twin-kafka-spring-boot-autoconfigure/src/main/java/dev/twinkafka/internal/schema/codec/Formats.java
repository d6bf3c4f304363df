package dev.twinkafka.internal.schema.codec;

import com.github.benmanes.caffeine.cache.Cache;
import dev.twinkafka.internal.schema.wire.RecordNames;
import dev.twinkafka.internal.schema.wire.References;
import dev.twinkafka.internal.schema.wire.SchemaCaches;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaRegistryClient;
import dev.twinkafka.schema.SchemaType;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The parsed form of one registry's schemas. A schema that cannot be parsed is no fault of a record. */
final class Formats {

    /** A rough measure of a parsed schema, against its text. */
    private static final int BYTES_PER_CHAR = 10;

    private final SchemaRegistryClient registry;

    private final boolean validatesJson;

    private final JsonValues json;

    private final ValueMemory memory;

    private final long maxBytes;

    private final Cache<RegisteredSchema, Parsed> parsed;

    Formats(SchemaRegistryClient registry, boolean validatesJson, JsonValues json, ValueMemory memory, long maxBytes) {
        this.registry = registry;
        this.validatesJson = validatesJson;
        this.json = json;
        this.memory = memory;
        this.maxBytes = maxBytes;
        // Weak keys compare by identity, so a parsed schema lasts as long as the client caches its text.
        this.parsed = SchemaCaches.bounded(
                        maxBytes, (RegisteredSchema schema, Parsed value) -> BYTES_PER_CHAR * value.chars())
                .weakKeys()
                .build();
    }

    SchemaRegistryClient registry() {
        return registry;
    }

    Format of(RegisteredSchema schema) {
        return SchemaCaches.get(parsed, schema, () -> parse(schema)).format();
    }

    private Parsed parse(RegisteredSchema schema) {
        SchemaType type = schema.definition().type();
        String text = schema.definition().text();
        if (type == SchemaType.PROTOBUF) {
            throw new RegistryUnavailableException(
                    "The schema is Protobuf, which twin-kafka does not decode or encode. A route can carry it with schema.translate.",
                    null);
        }
        if (type == SchemaType.JSON && !validatesJson) {
            return new Parsed(jsonFormat(schema, Json::countTokens), 0);
        }
        (type == SchemaType.AVRO ? Library.AVRO : Library.JSON_SCHEMA).require();
        Map<String, String> references = References.textsOf(schema, registry, maxBytes);
        return new Parsed(
                type == SchemaType.AVRO
                        ? new AvroFormat(text, references, json, memory)
                        : jsonFormat(schema, new JsonSchemaValidator(text, references, memory)::validate),
                text.length()
                        + references.values().stream().mapToLong(String::length).sum());
    }

    private Format jsonFormat(RegisteredSchema schema, Consumer<byte[]> validator) {
        return new JsonFormat(RecordNames.of(schema.definition(), List.of()).orElse(""), validator, json, memory);
    }

    private record Parsed(Format format, long chars) {}
}
