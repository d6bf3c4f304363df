package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.SchemaType;
import org.apache.kafka.common.header.Headers;

/** Runs the rules of a schema, such as field encryption, which only Confluent's serializers can do. */
public interface RuleEngine {

    boolean supports(SchemaType type);

    /** The class loader that the serializers come from. */
    ClassLoader classLoader();

    /** Returns the framed value. */
    byte[] serialize(String subject, RegisteredSchema schema, Headers headers, Object value);

    Object deserialize(String topic, SchemaType type, Headers headers, byte[] framed);
}
