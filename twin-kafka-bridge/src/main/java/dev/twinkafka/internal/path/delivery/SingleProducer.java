package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.path.buffer.TargetRecord;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** A producer for records that the target may refuse. Each is alone in its batch, so a refusal is a verdict on it and harms no other. */
public final class SingleProducer {

    private final Function<Codec, Producer<byte[], byte[]>> factory;

    private final Map<TopicPartition, TargetRecord> latest = new HashMap<>();

    private final Map<Codec, Producer<byte[], byte[]>> producers = new EnumMap<>(Codec.class);

    private final List<Codec> codecs;
    /** The records that the configured codec did not make small enough. */
    private final Map<TargetRecord, Codec> stronger = new WeakHashMap<>();

    public SingleProducer(RouteProducers producers) {
        this.factory = producers::single;
        this.codecs = producers.codecs();
    }

    /** Returns whether the target has the record; call again until it does. Throws as {@link Delivery#send} does. */
    public boolean send(TargetRecord output) {
        TargetRecord previous = latest.get(output.destination());
        if (!output.sent() && (previous == null || !previous.inFlight())) {
            latest.put(output.destination(), output);
            try {
                output.send(producers.computeIfAbsent(stronger.getOrDefault(output, Codec.CONFIGURED), factory), null);
            } catch (RuntimeException e) {
                output.onCompletion(null, e);
            }
        }
        Exception error = output.failure();
        if (error == null && !output.acknowledged()) {
            return false;
        }
        latest.remove(output.destination(), output);
        return error == null || explain(output, error);
    }

    /** Always false: the record has not gone. */
    private boolean explain(TargetRecord output, Exception error) {
        output.reset();
        Codec used = stronger.getOrDefault(output, Codec.CONFIGURED);
        if (used.fellShort(error)) {
            if (stronger.compute(output, (key, earlier) -> used.nextIn(codecs)) == null) {
                throw ProducerErrors.tooLarge(output);
            }
            return false;
        }
        if (ProducerErrors.blames(output, error)) {
            throw ProducerErrors.rejection(output, error);
        }
        if (error instanceof org.apache.kafka.common.errors.TimeoutException) {
            return false;
        }
        if (!(error instanceof TopicAuthorizationException)) {
            close();
        }
        throw new Delivery.TargetUnavailableException(error);
    }

    public void close() {
        producers.values().forEach(producer -> producer.close(Duration.ZERO));
        producers.clear();
        latest.clear();
    }
}
