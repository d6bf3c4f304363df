package dev.twinkafka.schema;

/** The kinds of schema that a registry holds. */
public enum SchemaType {
    AVRO,
    JSON,
    PROTOBUF
}
