package dev.twinkafka.schema;

import org.jspecify.annotations.Nullable;

/** Data and schema do not go together, and trying again cannot help. A route dead-letters the record at once. */
public class SchemaException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public SchemaException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
