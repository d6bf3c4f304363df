package dev.twinkafka.internal.route;

import org.jspecify.annotations.Nullable;

/** A failure that the application's own code or resources cause, whichever record meets it. The record blocks, and is never skipped. */
public final class ApplicationFault extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** @param message free of record content */
    public ApplicationFault(String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
    }
}
