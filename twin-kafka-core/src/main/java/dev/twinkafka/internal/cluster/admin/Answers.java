package dev.twinkafka.internal.cluster.admin;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;

/** What one request found for each of several topics, partitions or groups, so that one failure stays one failure. */
public record Answers<K, V>(Map<K, V> found, Map<K, KafkaException> failed) {

    /** Waits for every answer. */
    public static <K, T, V> Answers<K, V> of(Map<K, KafkaFuture<T>> asked, Function<T, V> read) {
        Answers<K, V> answers = new Answers<>(new HashMap<>(), new HashMap<>());
        asked.forEach((key, future) -> {
            KafkaException failure = AdminCalls.failureOf(future);
            if (failure == null) {
                answers.found.put(key, read.apply(AdminCalls.get(future)));
            } else {
                answers.failed.put(key, failure);
            }
        });
        return answers;
    }

    /** @throws KafkaException unless every answer came */
    public Map<K, V> all() {
        if (!failed.isEmpty()) {
            throw failed.values().iterator().next();
        }
        return found;
    }

    /** @throws KafkaException if that answer did not come */
    public V get(K key) {
        KafkaException failure = failed.get(key);
        if (failure != null) {
            throw failure;
        }
        return requireNonNull(found.get(key));
    }

    /**
     * Empty if the cluster refuses to tell, as it will the next time too.
     *
     * @throws KafkaException after any other failure, which says nothing about the answer
     */
    public Optional<V> unlessRefused(K key) {
        return AdminCalls.isRefusal(failed.get(key)) ? Optional.empty() : Optional.of(get(key));
    }
}
