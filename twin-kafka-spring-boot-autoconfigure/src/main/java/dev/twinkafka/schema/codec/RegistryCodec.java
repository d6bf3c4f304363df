package dev.twinkafka.schema.codec;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.twinkafka.Internal;
import dev.twinkafka.schema.DecodedValue;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaNotFoundException;
import dev.twinkafka.schema.SchemaReference;
import dev.twinkafka.schema.SchemaRegistryClient;
import dev.twinkafka.schema.SchemaType;
import dev.twinkafka.schema.ValueCodec;
import dev.twinkafka.schema.wire.Frame;
import dev.twinkafka.schema.wire.Part;
import dev.twinkafka.schema.wire.SchemaId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.header.Headers;

/** Frames and unframes values against one cluster's registry. */
@Internal
public final class RegistryCodec implements ValueCodec {

    private static final int MAX_PARSED = 1_000;

    private final SchemaRegistryClient reading;

    private final SchemaRegistryClient writing;

    private final JsonValues json;

    private final RuleEngine rules;

    // Weak keys compare by identity, so a parsed schema lasts as long as the client caches its text.
    private final Cache<RegisteredSchema, Format> parsed =
            Caffeine.newBuilder().weakKeys().maximumSize(MAX_PARSED).build();

    public RegistryCodec(
            SchemaRegistryClient reading, SchemaRegistryClient writing, JsonValues json, RuleEngine rules) {
        this.reading = reading;
        this.writing = writing;
        this.json = json;
        this.rules = rules;
    }

    @Override
    public DecodedValue decode(String topic, Headers headers, byte[] value) {
        Frame frame = Frame.read(Part.VALUE, headers, value);
        RegisteredSchema schema = frame.id().fetch(reading, Part.VALUE.subjectOf(topic));
        SchemaDefinition definition = schema.definition();
        Format format = format(schema, reading);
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
        Format format = format(schema, writing);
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
            return writing.schemaByVersion(subject, version);
        } catch (SchemaNotFoundException ex) {
            // Every record would fail alike, and none of them is at fault.
            throw new RegistryUnavailableException(ex.getMessage() + " Register it: encoding never does.", null);
        }
    }

    private Format format(RegisteredSchema schema, SchemaRegistryClient registry) {
        Format format = parsed.getIfPresent(schema);
        if (format == null) {
            format = parse(schema, registry);
            parsed.put(schema, format);
        }
        return format;
    }

    private Format parse(RegisteredSchema schema, SchemaRegistryClient registry) {
        String text = schema.definition().text();
        return switch (schema.definition().type()) {
            case AVRO -> {
                Library.AVRO.require();
                yield new AvroFormat(text, referencedTexts(schema, registry), json);
            }
            case JSON -> {
                Library.JSON_SCHEMA.require();
                yield new JsonSchemaFormat(text, referencedTexts(schema, registry), json);
            }
            case PROTOBUF ->
                throw new SchemaException(
                        "The schema is Protobuf, which twin-kafka does not decode or encode. A route can carry it with schema.translate.",
                        null);
        };
    }

    /** By reference name, each after those that it depends on. */
    private static Map<String, String> referencedTexts(RegisteredSchema schema, SchemaRegistryClient registry) {
        Map<String, String> texts = new LinkedHashMap<>();
        collect(schema, registry, new HashSet<>(), texts);
        return texts;
    }

    private static void collect(
            RegisteredSchema schema, SchemaRegistryClient registry, Set<String> seen, Map<String, String> texts) {
        for (SchemaReference reference : schema.definition().references()) {
            if (seen.add(reference.name())) {
                RegisteredSchema referenced = registry.referenced(schema, reference);
                collect(referenced, registry, seen, texts);
                texts.put(reference.name(), referenced.definition().text());
            }
        }
    }

    private static SchemaException needsSerializers(String reason, SchemaType type) {
        return new SchemaException(
                reason + ". Only Confluent's serializers can run them: add io.confluent:kafka-"
                        + (type == SchemaType.AVRO ? "avro" : "json-schema")
                        + "-serializer and the rules' executors to the application.",
                null);
    }
}
