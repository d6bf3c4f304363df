package dev.twinkafka.schema;

/**
 * Another schema that one depends on.
 *
 * @param name what the schema's text calls it: a full Avro name, a {@code $ref} or a Protobuf import
 */
public record SchemaReference(String name, String subject, int version) {}
