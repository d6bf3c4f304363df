package dev.twinkafka.internal.schema.wire;

import dev.twinkafka.schema.RegisteredSchema;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaException;
import dev.twinkafka.schema.SchemaReference;
import dev.twinkafka.schema.SchemaRegistryClient;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Gathers the texts that a schema refers to, directly or not. */
public final class References {

    private static final int MAX_DEPTH = 200;

    private final SchemaRegistryClient registry;

    private final Set<String> seen = new HashSet<>();

    private final Map<String, String> texts = new LinkedHashMap<>();

    private long bytesLeft;

    private References(SchemaRegistryClient registry, long maxBytes) {
        this.registry = registry;
        this.bytesLeft = maxBytes;
    }

    /** By reference name, each after those that it depends on. */
    public static Map<String, String> textsOf(RegisteredSchema schema, SchemaRegistryClient registry, long maxBytes) {
        References references = new References(registry, maxBytes);
        try {
            references.collect(schema, 0);
        } catch (SchemaException ex) {
            // A registry that serves a schema and not its references is damaged or behind.
            throw new RegistryUnavailableException(ex.getMessage() + " Another schema refers to it.", null);
        }
        return references.texts;
    }

    private void collect(RegisteredSchema schema, int depth) {
        for (SchemaReference reference : schema.definition().references()) {
            if (seen.add(reference.name())) {
                RegisteredSchema referenced = registry.referenced(schema, reference);
                bytesLeft -= referenced.definition().text().length();
                if (bytesLeft < 0 || depth > MAX_DEPTH) {
                    throw new RegistryUnavailableException(
                            "The references that lead to subject '" + reference.subject() + "' in " + registry
                                    + (bytesLeft < 0
                                            ? " are together larger than its cache.max.bytes."
                                            : " nest too deeply."),
                            null);
                }
                collect(referenced, depth + 1);
                texts.put(reference.name(), referenced.definition().text());
            }
        }
    }
}
