package dev.twinkafka.internal.support;

import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Catches Kafka's errors without catching a thread's interrupt, which Kafka throws as one of them. */
public final class KafkaErrors {

    private KafkaErrors() {}

    /** The call's result, or what stands for it after an error. */
    public static <T extends @Nullable Object> T recovering(Supplier<T> call, Function<KafkaException, T> instead) {
        try {
            return call.get();
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            return instead.apply(e);
        }
    }

    /** Why the call failed; null if it did not. */
    public static @Nullable KafkaException of(Runnable call) {
        return KafkaErrors.<@Nullable KafkaException>recovering(
                () -> {
                    call.run();
                    return null;
                },
                error -> error);
    }
}
