package dev.twinkafka.schema;

import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's schema registry. Answers are cached, and misses are not. Safe for use by many threads.
 *
 * <p>Every method throws {@link RegistryUnavailableException} if the registry is down, throttling or
 * refusing the credentials, and {@link SchemaNotFoundException} if what it must return is not there.
 */
public interface SchemaRegistryClient {

    /** The version that follows a subject's newest schema. */
    String LATEST = "latest";

    default RegisteredSchema schemaById(int id) {
        return schemaById(id, null);
    }

    /** @param subject picks the context, in a registry that has several */
    RegisteredSchema schemaById(int id, @Nullable String subject);

    RegisteredSchema schemaByGuid(UUID guid);

    default RegisteredSchema latest(String subject) {
        return schemaByVersion(subject, LATEST);
    }

    /** @param version a number, or {@link #LATEST} */
    RegisteredSchema schemaByVersion(String subject, String version);

    /** The schema that a reference of {@code owner} names, even if it has been deleted softly. */
    RegisteredSchema referenced(RegisteredSchema owner, SchemaReference reference);

    /** The version of the subject that holds this schema. Registers nothing. */
    Optional<RegisteredSchema> lookUp(String subject, SchemaDefinition schema);

    /**
     * Registers the schema, unless the subject has it already, and returns its id.
     *
     * @throws SchemaException if the registry finds it invalid or incompatible
     */
    int register(String subject, SchemaDefinition schema);

    /** The subjects that these credentials may see. Never cached. */
    List<String> subjects();
}
