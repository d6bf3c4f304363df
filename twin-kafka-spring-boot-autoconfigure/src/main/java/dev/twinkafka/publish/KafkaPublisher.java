package dev.twinkafka.publish;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Sends records to one cluster. Inject it plainly for the primary, and with
 * {@code @Qualifier("secondary")} for the secondary.
 *
 * <p>A {@code byte[]} goes verbatim, a {@code String} as UTF-8, {@code null} as a tombstone, and
 * anything else as JSON. Each record gets a correlation id and the current trace context.
 *
 * <p>What is known to be wrong before sending is thrown. The future fails if the broker does not
 * take the record, and completes on the producer's thread, so what is chained to it must not block.
 */
public interface KafkaPublisher {

    /** Sends a value with no key. The future completes when the broker has acknowledged it. */
    default CompletableFuture<RecordMetadata> send(String topic, @Nullable Object value) {
        return to(topic).send(value);
    }

    default CompletableFuture<RecordMetadata> send(String topic, @Nullable Object key, @Nullable Object value) {
        return to(topic).key(key).send(value);
    }

    default CompletableFuture<RecordMetadata> send(
            String topic, @Nullable Object key, @Nullable Object value, Map<String, ?> headers) {
        return to(topic).key(key).headers(headers).send(value);
    }

    /** Starts a record that needs more: a partition, a timestamp or a subject. */
    Publication to(String topic);
}
