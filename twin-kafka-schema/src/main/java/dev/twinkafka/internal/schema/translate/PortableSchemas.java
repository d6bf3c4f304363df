package dev.twinkafka.internal.schema.translate;

import dev.twinkafka.schema.SchemaDefinition;
import dev.twinkafka.schema.SchemaReference;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What of a schema travels to another registry, and how to know it again there. */
final class PortableSchemas {

    private static final String PROPERTIES = "properties";

    /** A registry overwrites it with its own number, so a schema that states it is never found again. */
    private static final String OWN_VERSION = "confluent:version";

    private PortableSchemas() {}

    /** @param references as the other registry numbers them */
    static SchemaDefinition of(SchemaDefinition schema, List<SchemaReference> references) {
        Map<String, Object> metadata = new LinkedHashMap<>(schema.metadata());
        if (metadata.get(PROPERTIES) instanceof Map<?, ?> properties && properties.containsKey(OWN_VERSION)) {
            Map<?, ?> rest = new LinkedHashMap<>(properties);
            rest.remove(OWN_VERSION);
            metadata.put(PROPERTIES, rest);
            metadata.values().removeIf(PortableSchemas::isEmpty);
        }
        return new SchemaDefinition(schema.type(), schema.text(), references, metadata, schema.ruleSet());
    }

    /** Whether a registry's schema is the one that was sent, with no more than the metadata and rules that it adds. */
    static boolean isStoredForm(SchemaDefinition stored, SchemaDefinition sent) {
        return stored.type() == sent.type()
                && stored.text().equals(sent.text())
                && stored.references().equals(sent.references())
                && includes(stored.metadata(), sent.metadata())
                && includes(stored.ruleSet(), sent.ruleSet());
    }

    private static boolean includes(@Nullable Object whole, @Nullable Object part) {
        if (whole instanceof Map<?, ?> all && part instanceof Map<?, ?> some) {
            return some.entrySet().stream().allMatch(entry -> includes(all.get(entry.getKey()), entry.getValue()));
        }
        if (whole instanceof Collection<?> all && part instanceof Collection<?> some) {
            return all.containsAll(some);
        }
        return isEmpty(part) || Objects.equals(whole, part);
    }

    private static boolean isEmpty(@Nullable Object value) {
        return value == null
                || (value instanceof Map<?, ?> map && map.isEmpty())
                || (value instanceof Collection<?> items && items.isEmpty());
    }
}
