package dev.twinkafka.internal.route;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure that is the record's own, as opposed to an outage: it uses the retries and the dead-letter topic. */
public final class RecordFault extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final boolean retryable;

    private RecordFault(String message, @Nullable Throwable cause, boolean retryable) {
        super(message, cause, false, false);
        this.retryable = retryable;
    }

    public static RecordFault permanent(String message) {
        return new RecordFault(message, null, false);
    }

    public static RecordFault retryable(String message, @Nullable Throwable cause) {
        return new RecordFault(message, cause, true);
    }

    public boolean isRetryable() {
        return retryable;
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
