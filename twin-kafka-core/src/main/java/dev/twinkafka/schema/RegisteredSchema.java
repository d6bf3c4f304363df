package dev.twinkafka.schema;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A schema as one registry holds it. What the registry's answer left out is null.
 *
 * @param id means something in this registry and context only; null in a schema found by GUID
 * @param guid null where the registry predates GUIDs
 */
public record RegisteredSchema(
        SchemaDefinition definition,
        @Nullable Integer id,
        @Nullable UUID guid,
        @Nullable String subject,
        @Nullable Integer version) {}
