package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.internal.schema.wire.RecordNames;
import dev.twinkafka.internal.schema.wire.References;
import dev.twinkafka.internal.schema.wire.SchemaCaches;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaRegistryClient;
import dev.twinkafka.schema.SchemaType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The parsed form of one registry's schemas. A schema that cannot be parsed is no fault of a record. */
final class Formats {

    /** A rough measure of a parsed schema, against its text. */
    private static final int BYTES_PER_CHAR = 10;

    private final SchemaRegistryClient registry;

    private final boolean validatesJson;

    private final JsonValues json;

    private final ValueMemory memory;

    private final long maxBytes;

    /** The very object that the client caches, so that a schema is parsed again when it is fetched again. */
    private record Fetched(RegisteredSchema schema) {

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Fetched fetched && fetched.schema == schema;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(schema);
        }
    }

    private final BoundedCache<Fetched, Parsed> parsed;

    Formats(SchemaRegistryClient registry, boolean validatesJson, JsonValues json, ValueMemory memory, long maxBytes) {
        this.registry = registry;
        this.validatesJson = validatesJson;
        this.json = json;
        this.memory = memory;
        this.maxBytes = maxBytes;
        this.parsed =
                SchemaCaches.bounded(maxBytes, Duration.ofDays(1), (key, value) -> BYTES_PER_CHAR * value.chars());
    }

    SchemaRegistryClient registry() {
        return registry;
    }

    Format of(RegisteredSchema schema) {
        return parsed.get(new Fetched(schema), () -> parse(schema)).format();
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
