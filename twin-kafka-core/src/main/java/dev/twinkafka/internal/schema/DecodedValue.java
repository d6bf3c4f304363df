package dev.twinkafka.internal.schema;

import org.jspecify.annotations.Nullable;

/** A value read with its writer's schema. */
public interface DecodedValue {

    /** Plain UTF-8 JSON, in which an Avro union is its bare value. */
    byte[] json();

    /** The value as a {@code GenericRecord} or a generated Avro class; null if the type is neither. */
    @Nullable
    Object asAvro(Class<?> type);
}
