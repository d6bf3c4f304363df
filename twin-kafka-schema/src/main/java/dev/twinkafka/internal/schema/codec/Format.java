package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.internal.schema.DecodedValue;

/** One parsed schema. It reads and writes bodies, without their frames. Safe for use by many threads. */
interface Format {

    DecodedValue read(byte[] body);

    byte[] write(Object value);

    /** The object that Confluent's serializer takes for a body that {@link #write} made. */
    Object toSerde(byte[] body, ClassLoader loader);

    /** The value for an object that Confluent's deserializer returned. */
    DecodedValue fromSerde(Object value);
}
