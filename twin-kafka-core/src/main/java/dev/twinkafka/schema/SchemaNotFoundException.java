package dev.twinkafka.schema;

/** The registry answered that it has no such id, subject or version. */
public final class SchemaNotFoundException extends SchemaException {

    private static final long serialVersionUID = 1L;

    public SchemaNotFoundException(String message) {
        super(message, null);
    }
}
