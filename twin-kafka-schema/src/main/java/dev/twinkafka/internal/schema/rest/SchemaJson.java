package dev.twinkafka.internal.schema.rest;

import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaReference;
import dev.twinkafka.schema.SchemaType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A schema as the REST API writes it. Fields that are not known here are ignored. */
final class SchemaJson {

    private static final TypeReference<Map<String, Object>> MAP = new TypeReference<>() {};

    private SchemaJson() {}

    static Map<String, Object> write(SchemaDefinition schema) {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("schema", schema.text());
        // What is absent or the default stays out, for registries that predate it.
        if (schema.type() != SchemaType.AVRO) {
            body.put("schemaType", schema.type().name());
        }
        if (!schema.references().isEmpty()) {
            body.put("references", schema.references());
        }
        if (!schema.metadata().isEmpty()) {
            body.put("metadata", schema.metadata());
        }
        if (!schema.ruleSet().isEmpty()) {
            body.put("ruleSet", schema.ruleSet());
        }
        return body;
    }

    static SchemaDefinition definition(JsonNode answer) {
        List<SchemaReference> references = answer.path("references")
                .valueStream()
                .map(reference -> new SchemaReference(
                        reference.path("name").asString(),
                        reference.path("subject").asString(),
                        reference.path("version").asInt()))
                .toList();
        return new SchemaDefinition(
                type(answer.path("schemaType").stringValueOpt().orElse("AVRO")),
                answer.required("schema").stringValue(),
                references,
                map(answer.path("metadata")),
                map(answer.path("ruleSet")));
    }

    /** The id and subject that were asked for stand in where the answer does not repeat them. */
    static RegisteredSchema registered(
            SchemaDefinition definition, JsonNode answer, @Nullable Integer id, @Nullable String subject) {
        return new RegisteredSchema(
                definition,
                answer.path("id").isInt() ? Integer.valueOf(answer.get("id").intValue()) : id,
                answer.path("guid").stringValueOpt().map(UUID::fromString).orElse(null),
                answer.path("subject").stringValueOpt().orElse(subject),
                answer.path("version").isInt() ? answer.get("version").intValue() : null);
    }

    private static SchemaType type(String name) {
        return Stream.of(SchemaType.values())
                .filter(type -> type.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new RegistryUnavailableException("Schemas of type '" + name + "' are not supported.", null));
    }

    private static Map<String, Object> map(JsonNode node) {
        return node.isObject() ? JsonMapper.shared().treeToValue(node, MAP) : Map.of();
    }
}
