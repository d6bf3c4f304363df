package dev.twinkafka.internal.schema;

import org.apache.kafka.common.header.Headers;

/** Frames and unframes record values against one cluster's registry. Its calls may block on that registry. */
public interface ValueCodec {

    /** Reads a framed value. The headers are not changed. */
    DecodedValue decode(String topic, Headers headers, byte[] value);

    /**
     * Frames a value with a schema that is already registered.
     *
     * @param headers those of the outgoing record; a schema id among them is removed
     * @param version a number, or {@code latest}
     * @param value JSON as a {@code byte[]}, a {@link DecodedValue}, an Avro record, or anything that maps to JSON
     */
    byte[] encode(String topic, Headers headers, String subject, String version, Object value);
}
