package dev.twinkafka.internal.schema.codec;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.schema.DecodedValue;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.internal.schema.confluent.ConfluentRuleEngine;
import dev.twinkafka.internal.schema.wire.Frame;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.schema.wire.SchemaId;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaNotFoundException;
import dev.twinkafka.schema.SchemaRegistryClient;
import dev.twinkafka.schema.SchemaType;
import org.apache.kafka.common.header.Headers;

/** Frames and unframes values against one cluster's registry. */
public final class RegistryCodec implements ValueCodec {

    private final Formats reading;

    private final Formats writing;

    private final ConfluentRuleEngine rules;

    public RegistryCodec(
            Access reading,
            Access writing,
            JsonValues json,
            ConfluentRuleEngine rules,
            ValueMemory memory,
            long cacheBytes) {
        this.reading = new Formats(reading.registry(), reading.validatesJson(), json, memory, cacheBytes);
        this.writing = writing.equals(reading)
                ? this.reading
                : new Formats(writing.registry(), writing.validatesJson(), json, memory, cacheBytes);
        this.rules = rules;
    }

    @Override
    public DecodedValue decode(String topic, Headers headers, byte[] value) {
        Frame frame = Frame.read(Part.VALUE, headers, value);
        RegisteredSchema schema = frame.id().fetch(reading.registry(), Part.VALUE.subjectOf(topic));
        SchemaDefinition definition = schema.definition();
        Format format = reading.of(schema);
        if (definition.hasRules() && rules.supports(definition.type())) {
            return format.fromSerde(rules.deserialize(topic, definition.type(), headers, value));
        }
        if (definition.hasEncryptionRules()) {
            throw needsSerializers("Schema " + frame.id() + " has encryption rules", definition.type());
        }
        try {
            return format.read(frame.body());
        } catch (SchemaException ex) {
            throw new SchemaException(
                    "Cannot decode with schema " + frame.id() + ". " + ex.getMessage(), ex.getCause());
        }
    }

    @Override
    public byte[] encode(String topic, Headers headers, String subject, String version, Object value) {
        RegisteredSchema schema = registered(subject, version);
        SchemaDefinition definition = schema.definition();
        Format format = writing.of(schema);
        if (definition.hasRules() && !rules.supports(definition.type())) {
            throw needsSerializers(
                    "Subject '" + subject + "' has rules, so nothing is written without them", definition.type());
        }
        byte[] body;
        try {
            body = format.write(JsonValues.normalize(value));
        } catch (SchemaException ex) {
            throw new SchemaException(
                    "Cannot encode for subject '" + subject + "', version " + schema.version() + ". " + ex.getMessage(),
                    ex.getCause());
        }
        headers.remove(Part.VALUE.header());
        return definition.hasRules()
                ? rules.serialize(subject, schema, headers, format.toSerde(body, rules.classLoader()))
                : Frame.prefixed(new SchemaId.Numeric(requireNonNull(schema.id())), body);
    }

    private RegisteredSchema registered(String subject, String version) {
        try {
            return writing.registry().schemaByVersion(subject, version);
        } catch (SchemaNotFoundException ex) {
            // Every record would fail alike, and none of them is at fault.
            throw new RegistryUnavailableException(ex.getMessage() + " Register it: encoding never does.", null);
        } catch (SchemaException misspelt) {
            throw new RegistryUnavailableException(String.valueOf(misspelt.getMessage()), null);
        }
    }

    private static RegistryUnavailableException needsSerializers(String reason, SchemaType type) {
        return new RegistryUnavailableException(
                reason + ". Only Confluent's serializers can run them: add io.confluent:kafka-"
                        + (type == SchemaType.AVRO ? "avro" : "json-schema")
                        + "-serializer and the rules' executors to the application.",
                null);
    }

    /** How one direction reaches the registry, and whether it holds JSON to its schema. */
    public record Access(SchemaRegistryClient registry, boolean validatesJson) {}
}
