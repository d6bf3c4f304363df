package dev.twinkafka.schema;

import dev.twinkafka.Internal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A schema's content, which is the same in any registry but for its references.
 *
 * @param metadata a data contract's metadata as the REST API spells it; empty if there is none
 * @param ruleSet likewise, its rules
 */
public record SchemaDefinition(
        SchemaType type,
        String text,
        List<SchemaReference> references,
        Map<String, Object> metadata,
        Map<String, Object> ruleSet) {

    public SchemaDefinition {
        references = List.copyOf(references);
        metadata = Collections.unmodifiableMap(new LinkedHashMap<>(metadata));
        ruleSet = Collections.unmodifiableMap(new LinkedHashMap<>(ruleSet));
    }

    public static SchemaDefinition of(SchemaType type, String text, SchemaReference... references) {
        return new SchemaDefinition(type, text, List.of(references), Map.of(), Map.of());
    }

    @Internal
    public boolean hasRules() {
        return rules().findAny().isPresent();
    }

    /** Whether a rule encrypts fields or the whole body. */
    @Internal
    public boolean hasEncryptionRules() {
        return rules().anyMatch(rule -> rule instanceof Map<?, ?> fields
                && String.valueOf(fields.get("type")).toUpperCase(Locale.ROOT).startsWith("ENCRYPT"));
    }

    private Stream<?> rules() {
        return ruleSet.values().stream()
                .flatMap(group -> group instanceof List<?> rules ? rules.stream() : Stream.empty());
    }
}
