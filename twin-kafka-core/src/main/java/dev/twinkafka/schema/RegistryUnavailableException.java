package dev.twinkafka.schema;

import org.jspecify.annotations.Nullable;

/**
 * The registry cannot serve a request now, through no fault of the record: it is down, throttling or
 * refusing credentials, or a schema that someone else must register is not there yet. A route waits.
 */
public class RegistryUnavailableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public RegistryUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
