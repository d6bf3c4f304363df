package dev.twinkafka.bridge;

import dev.twinkafka.mirror.Link;
import dev.twinkafka.route.RecordFault;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaException;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** Tells a fault of the record from an outage. */
final class Faults {

    private Faults() {}

    /** For what went wrong on a record's path: a {@link RecordFault}, or something to wait out. */
    static RuntimeException of(Throwable thrown) {
        Throwable error =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        if (error instanceof RecordFault || error instanceof RegistryUnavailableException) {
            return (RuntimeException) error;
        }
        if (error instanceof OutOfMemoryError) {
            // Whichever record meets it, it is the application's trouble.
            return new IllegalStateException("The application ran out of memory", error);
        }
        if (error instanceof SchemaException) {
            return RecordFault.permanent(String.valueOf(error.getMessage()));
        }
        return RecordFault.retryable(error.toString(), error);
    }

    /** Whether a producer's error is about what a batch held, and not about the cluster or the credentials. */
    static boolean blamesRecord(Exception error) {
        return error instanceof RecordTooLargeException
                || error instanceof RecordBatchTooLargeException
                || error instanceof InvalidTimestampException
                || error instanceof InvalidRecordException
                || error instanceof PolicyViolationException;
    }

    /** For a record that the target refused when it was sent alone. */
    static RecordFault rejection(Outgoing outgoing, Exception error) {
        Link.Shape shape = outgoing.link.shape();
        String limit = error instanceof RecordTooLargeException && shape != null
                ? " (about " + outgoing.size() + " bytes; the topic's max.message.bytes is taken to be "
                        + shape.limits().maxBytes() + ")"
                : "";
        return RecordFault.permanent("The topic " + outgoing.link.target() + " refused the record" + limit + ": "
                + error.getClass().getSimpleName() + ": " + error.getMessage());
    }
}
