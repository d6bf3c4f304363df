package dev.twinkafka.internal.schema.confluent;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.config.Secrets;
import dev.twinkafka.internal.schema.wire.Part;
import dev.twinkafka.internal.schema.wire.RecordNames;
import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaType;
import java.io.EOFException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeanUtils;

/** Hands values whose schemas have rules, such as field encryption, to Confluent's serializers, configured for one cluster. */
public final class ConfluentRuleEngine implements AutoCloseable {

    private static final String STRATEGIES = "io.confluent.kafka.serializers.subject.";

    /** By simple name, since most are not on the build's class path: a broken condition, and data that does not fit. */
    private static final Set<String> FAULTS_OF_THE_VALUE = Set.of(
            "RuleConditionException",
            "ValidationException",
            "AvroRuntimeException",
            "InvalidNumberEncodingException",
            "BufferUnderflowException");

    private final ConfluentClasses classes;

    private final Map<String, Object> writing;

    private final Map<String, Object> reading;

    // One entry for each configured subject and each version of it that was used.
    private final Map<SerializerKey, Serializer<Object>> serializers = new ConcurrentHashMap<>();

    private final Map<SchemaType, Deserializer<Object>> deserializers = new ConcurrentHashMap<>();

    private final Set<SchemaType> supported;

    public ConfluentRuleEngine(ConfluentClasses classes, Map<String, Object> writing, Map<String, Object> reading) {
        this.classes = classes;
        this.writing = writing;
        this.reading = reading;
        this.supported = Stream.of(SchemaType.AVRO, SchemaType.JSON)
                .filter(type -> classes.serializer(type).isPresent())
                .collect(Collectors.toSet());
    }

    public boolean supports(SchemaType type) {
        return supported.contains(type);
    }

    /** The class loader that the serializers come from. */
    public ClassLoader classLoader() {
        return classes.loader();
    }

    /** Returns the framed value. */
    public byte[] serialize(String subject, RegisteredSchema schema, Headers headers, Object value) {
        Naming naming = Naming.of(subject, schema.definition());
        SerializerKey key =
                new SerializerKey(schema.definition().type(), requireNonNull(schema.id()), naming.strategy());
        return run(
                "encode for subject '" + subject + "'",
                () -> serializers.computeIfAbsent(key, this::newSerializer).serialize(naming.topic(), headers, value));
    }

    public Object deserialize(String topic, SchemaType type, Headers headers, byte[] framed) {
        return run(
                "decode the value",
                () -> deserializers
                        .computeIfAbsent(type, this::newDeserializer)
                        .deserialize(topic, new RecordHeaders(headers.toArray()), framed));
    }

    @Override
    public void close() {
        serializers.values().forEach(Serializer::close);
        deserializers.values().forEach(Deserializer::close);
    }

    private Serializer<Object> newSerializer(SerializerKey key) {
        Map<String, Object> config = new HashMap<>(writing);
        config.putAll(Map.of(
                "auto.register.schemas",
                false,
                "use.latest.version",
                false,
                "use.schema.id",
                key.id(),
                "id.compatibility.strict",
                false,
                "value.subject.name.strategy",
                STRATEGIES + key.strategy()));
        Serializer<Object> serializer = instantiate(classes.serializer(key.type()));
        serializer.configure(config, false);
        return serializer;
    }

    private Deserializer<Object> newDeserializer(SchemaType type) {
        Map<String, Object> config = new HashMap<>(reading);
        // These are for the application's own listeners. A route reads every schema generically.
        config.keySet().removeAll(Set.of("specific.avro.reader", "specific.avro.value.type", "json.value.type"));
        Deserializer<Object> deserializer = instantiate(classes.deserializer(type));
        deserializer.configure(config, false);
        return deserializer;
    }

    @SuppressWarnings("unchecked")
    private static <T> T instantiate(Optional<Class<?>> type) {
        return (T) BeanUtils.instantiateClass(type.orElseThrow());
    }

    private static <T> T run(String action, Supplier<@Nullable T> call) {
        T result;
        try {
            result = call.get();
        } catch (RuntimeException | LinkageError ex) {
            // Only the kinds of error are shown: Confluent's messages quote the record, still in the clear.
            List<Throwable> chain = Secrets.causes(ex);
            String message = "Confluent's serializer could not " + action + ": "
                    + chain.stream()
                            .map(error -> error.getClass().getSimpleName())
                            .collect(Collectors.joining(", caused by "))
                    + ".";
            LoggerFactory.getLogger("dev.twinkafka.schema.confluent").debug(message, ex);
            throw blamesTheValue(chain)
                    ? new SchemaException(message, null)
                    : new RegistryUnavailableException(message, null);
        }
        if (result == null) {
            throw new RegistryUnavailableException(
                    "Confluent's serializer returned nothing when asked to " + action + ".", null);
        }
        return result;
    }

    /** The schema has been fetched by now, so what the registry or a key service refuses is never about the value. */
    private static boolean blamesTheValue(List<Throwable> chain) {
        // Their own checks of a value have no cause.
        if (chain.size() == 1) {
            return chain.get(0).getClass() == SerializationException.class;
        }
        return chain.stream()
                .anyMatch(error -> isCutShort(error)
                        || Stream.<Class<?>>iterate(error.getClass(), Objects::nonNull, Class::getSuperclass)
                                .anyMatch(type -> FAULTS_OF_THE_VALUE.contains(type.getSimpleName())));
    }

    /** A connection can end early too, so it counts only where Avro met it. */
    private static boolean isCutShort(Throwable error) {
        StackTraceElement[] trace = error.getStackTrace();
        return error instanceof EOFException
                && trace.length > 0
                && trace[0].getClassName().startsWith("org.apache.avro.");
    }

    private record SerializerKey(SchemaType type, int id, String strategy) {}

    /** Confluent's serializers take no subject, so this finds the topic and strategy that give it. Data keys are stored by subject. */
    private record Naming(String topic, String strategy) {

        static Naming of(String qualified, SchemaDefinition schema) {
            String suffix = Part.VALUE.subjectOf("");
            if (qualified.endsWith(suffix)) {
                return new Naming(qualified.substring(0, qualified.length() - suffix.length()), "TopicNameStrategy");
            }
            String record = RecordNames.of(schema, List.of()).orElse("");
            if (qualified.equals(record)) {
                return new Naming(record, "RecordNameStrategy");
            }
            if (qualified.endsWith("-" + record)) {
                return new Naming(
                        qualified.substring(0, qualified.length() - record.length() - 1), "TopicRecordNameStrategy");
            }
            throw new RegistryUnavailableException(
                    "Subject '" + qualified + "' has rules, and Confluent's serializers reach only a subject named "
                            + "<topic>-value, <record> or <topic>-<record>.",
                    null);
        }
    }
}
