package dev.twinkafka.internal.path.transform;

import dev.twinkafka.internal.config.Secrets;
import dev.twinkafka.internal.route.ApplicationFault;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.schema.RegistryUnavailableException;
import dev.twinkafka.schema.SchemaException;
import java.util.Arrays;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Tells whether a failure to transform a record is the record's own fault. */
final class TransformErrors {

    private TransformErrors() {}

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
        return new ApplicationFault("An unexpected " + typeAndPlace(error), error);
    }

    /** For what a handler threw, which is the record's fault unless it is known not to be. */
    static RuntimeException ofHandler(Throwable thrown) {
        Throwable error = unwrap(thrown);
        RuntimeException known = known(error);
        boolean foreignSchemaFault = error instanceof SchemaException
                && known instanceof RecordFault
                && !placeOf(error).contains("dev.twinkafka.internal.");
        return known == null || foreignSchemaFault
                ? RecordFault.ofHandler(typeAndPlace(error), error, known == null)
                : known;
    }

    private static String typeAndPlace(Throwable error) {
        return error.getClass().getName() + placeOf(error);
    }

    private static String placeOf(Throwable error) {
        return Arrays.stream(error.getStackTrace())
                .findFirst()
                .map(frame -> " at " + frame)
                .orElse("");
    }

    private static Throwable unwrap(Throwable thrown) {
        return thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
    }

    private static @Nullable RuntimeException known(Throwable error) {
        if (error instanceof RecordFault || error instanceof ApplicationFault) {
            return (RuntimeException) error;
        }
        for (Throwable cause : Secrets.causes(error)) {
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
}
