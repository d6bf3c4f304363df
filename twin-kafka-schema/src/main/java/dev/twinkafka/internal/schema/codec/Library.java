package dev.twinkafka.internal.schema.codec;

import dev.twinkafka.schema.RegistryUnavailableException;
import org.springframework.util.ClassUtils;

/** An optional dependency. */
enum Library {
    AVRO("org.apache.avro.Schema", "org.apache.avro:avro"),
    JSON_SCHEMA("com.networknt.schema.SchemaRegistry", "com.networknt:json-schema-validator (version 3)");

    private final boolean present;

    private final String artifact;

    Library(String className, String artifact) {
        this.present = ClassUtils.isPresent(className, Library.class.getClassLoader());
        this.artifact = artifact;
    }

    boolean isPresent() {
        return present;
    }

    /** Its absence is no fault of a record, so a route waits and dead-letters nothing. */
    void require() {
        if (!present) {
            throw new RegistryUnavailableException(
                    "This schema needs a library that the application lacks. Add " + artifact + " to its dependencies.",
                    null);
        }
    }
}
