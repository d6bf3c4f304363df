package dev.twinkafka.bridge;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** A producer for records that the target may refuse. Each is alone in its batch, so a refusal is a verdict on it and harms no other. */
final class SingleProducer {

    private final Supplier<Producer<byte[], byte[]>> factory;

    private final Map<TopicPartition, Outgoing> latest = new HashMap<>();

    private @Nullable Producer<byte[], byte[]> producer;

    SingleProducer(Supplier<Producer<byte[], byte[]>> factory) {
        this.factory = factory;
    }

    /** Returns whether the target has the record; call again until it does. Throws as {@link Delivery#send} does. */
    boolean send(Outgoing outgoing) {
        Outgoing previous = latest.get(outgoing.destination());
        if (!outgoing.sent() && (previous == null || !previous.inFlight())) {
            latest.put(outgoing.destination(), outgoing);
            try {
                producer = producer != null ? producer : factory.get();
                outgoing.send(producer, null);
            } catch (RuntimeException e) {
                outgoing.onCompletion(null, e);
            }
        }
        if (outgoing.inFlight() || !outgoing.sent()) {
            return false;
        }
        latest.remove(outgoing.destination(), outgoing);
        Exception error = outgoing.failure();
        if (error == null) {
            return true;
        }
        outgoing.reset();
        if (Faults.blamesRecord(error)) {
            throw Faults.rejection(outgoing, error);
        }
        if (error instanceof org.apache.kafka.common.errors.TimeoutException) {
            return false;
        }
        if (!(error instanceof TopicAuthorizationException)) {
            close();
        }
        throw new Delivery.Refusal(error);
    }

    void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
        latest.clear();
    }
}
