package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.mirror.Link;
import dev.twinkafka.route.ApplicationFault;
import dev.twinkafka.route.RecordFault;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/** Tells a fault of the record from an outage. */
final class Faults {

    private Faults() {}

    /** For a failure of our own steps. Unless it is known to be a {@link RecordFault}, it is something to wait out. */
    static RuntimeException of(Throwable thrown) {
        Throwable error = unwrap(thrown);
        RuntimeException known = known(error);
        if (known != null) {
            return known;
        }
        if (error instanceof StackOverflowError) {
            return RecordFault.permanent("The record is nested too deeply to be read");
        }
        // Not its message, which may hold record content.
        return new ApplicationFault(
                "An unexpected " + error.getClass().getName()
                        + Arrays.stream(error.getStackTrace())
                                .findFirst()
                                .map(frame -> " at " + frame)
                                .orElse(""),
                error);
    }

    /** For what a handler threw, which is the record's fault unless it is known not to be. */
    static RuntimeException ofHandler(Throwable thrown) {
        Throwable error = unwrap(thrown);
        return requireNonNullElse(known(error), RecordFault.retryable(error.toString(), error));
    }

    private static Throwable unwrap(Throwable thrown) {
        return thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
    }

    private static @Nullable RuntimeException known(Throwable error) {
        if (error instanceof RecordFault || error instanceof ApplicationFault) {
            return (RuntimeException) error;
        }
        for (Throwable cause : Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(10)
                .toList()) {
            if (cause instanceof RegistryUnavailableException outage) {
                return outage;
            }
            // Whichever record meets these, they are the application's trouble.
            if (cause instanceof OutOfMemoryError) {
                return new ApplicationFault("The application ran out of memory", cause);
            }
            if (cause instanceof LinkageError) {
                return new ApplicationFault("The application cannot load a class: " + cause, cause);
            }
        }
        return error instanceof SchemaException ? RecordFault.permanent(String.valueOf(error.getMessage())) : null;
    }

    /**
     * Whether a producer's error is about what a batch held, and not about the cluster or the credentials. A policy
     * violation is not: it is also how some services throttle.
     */
    static boolean blamesRecord(Throwable error) {
        return isTooLarge(error)
                || error instanceof InvalidTimestampException
                || error instanceof InvalidRecordException;
    }

    static boolean isTooLarge(Throwable error) {
        return error instanceof RecordTooLargeException || error instanceof RecordBatchTooLargeException;
    }

    /** For a record that the target refused when it was sent alone. */
    static RecordFault rejection(Outgoing outgoing, Exception error) {
        return RecordFault.permanent("The topic " + outgoing.link.target() + " refused the record: "
                + error.getClass().getSimpleName() + ": " + error.getMessage());
    }

    /** For a record that no codec made small enough. */
    static RecordFault tooLarge(Outgoing outgoing) {
        Link.Shape shape = outgoing.link.shape();
        return RecordFault.permanent("The topic " + outgoing.link.target()
                + " refused the record: RecordTooLargeException: it has about "
                + outgoing.size() + " bytes before compression, "
                + (shape == null
                        ? ""
                        : "the topic's max.message.bytes is taken to be "
                                + shape.limits().maxBytes() + ", ")
                + "and the producer's max.request.size also applies");
    }
}
