package dev.twinkafka.internal.schema.rest;

import dev.twinkafka.schema.RegistryUnavailableException;

/** The registry is up, and does not let this identity make this request. */
public final class RequestDeniedException extends RegistryUnavailableException {

    private static final long serialVersionUID = 1L;

    RequestDeniedException(String message) {
        super(message, null);
    }
}
