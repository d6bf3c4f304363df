package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.batches.ClientCheck;
import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.internal.support.Lazy;
import dev.twinkafka.internal.support.Printable;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;

/** Whether twin-kafka-batches, which fits only one Kafka client, can be used. No class of it may be touched unless it can. */
public final class BatchModule {
    /** Forwarded copies were met, and cannot be told from new records. */
    public static final class UnavailableException extends KafkaException {
        private static final long serialVersionUID = 1L;

        UnavailableException(String message) {
            super(message);
        }
    }

    private static final Supplier<Optional<String>> OBSTACLE = new Lazy<>(BatchModule::check);

    private BatchModule() {}

    public static boolean present() {
        return BatchModule.class.getResource("/dev/twinkafka/internal/batches/ClientCheck.class") != null;
    }

    /** Why it cannot be used, with the fix; empty if it can. */
    public static Optional<String> obstacle() {
        return OBSTACLE.get();
    }

    private static Optional<String> check() {
        if (!KafkaLine.KAFKA_4) {
            return Optional.of(
                    "twin-kafka-batches needs the client of Kafka 4.4, and this application has that of Kafka 3. Use the runner or Spring Boot 4.2");
        }
        if (!present()) {
            return Optional.of(
                    "the module twin-kafka-batches is missing. Add the dependency dev.twinkafka:twin-kafka-batches");
        }
        try {
            ClientCheck.run();
            return Optional.empty();
        } catch (LinkageError | RuntimeException e) {
            return Optional.of("twin-kafka-batches does not fit the application's kafka-clients ("
                    + Printable.of(e.toString(), 200) + "). Use kafka-clients 4.4");
        }
    }
}
