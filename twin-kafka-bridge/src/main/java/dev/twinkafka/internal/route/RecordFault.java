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

    /** For an exception of the application's own, whose message may quote the record and so is no part of the reason. */
    public static RecordFault ofHandler(String what, Throwable thrown, boolean retryable) {
        return new RecordFault("The handler threw " + what, thrown, retryable);
    }

    public boolean isRetryable() {
        return retryable;
    }

    /** Free of record content. */
    public String reason() {
        return requireNonNull(getMessage());
    }

    /** What the handler threw, with its message; else the reason. It may go only where the record itself may. */
    public String reasonWithContent() {
        Throwable thrown = getCause();
        return thrown == null
                ? reason()
                : thrown.getClass().getName() + (thrown.getMessage() == null ? "" : ": " + thrown.getMessage());
    }

    /** What may be shown of a {@link #reasonWithContent} without its record. */
    public static String withoutContent(String reason) {
        return reason.replaceFirst("(?s)^([^\\s:]+): .*", "$1");
    }
}
