package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.cluster.Cluster;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/** A producer for records that the target may refuse. Each is alone in its batch, so a refusal is a verdict on it and harms no other. */
final class SingleProducer {

    private final Function<Codec, Producer<byte[], byte[]>> factory;

    private final Map<TopicPartition, Outgoing> latest = new HashMap<>();

    private final Map<Codec, Producer<byte[], byte[]>> producers = new EnumMap<>(Codec.class);

    private final List<Codec> codecs;

    SingleProducer(Cluster target, ProducerTuning tuning, String clientId) {
        this.factory = codec -> target.createProducer(codec.appliedTo(tuning.single(clientId + "-" + codec.ordinal())));
        this.codecs = Codec.allowedBy(target.producerSettings());
    }

    /** Returns whether the target has the record; call again until it does. Throws as {@link Delivery#send} does. */
    boolean send(Outgoing outgoing) {
        Outgoing previous = latest.get(outgoing.destination());
        if (!outgoing.sent() && (previous == null || !previous.inFlight())) {
            latest.put(outgoing.destination(), outgoing);
            try {
                outgoing.send(producers.computeIfAbsent(outgoing.codec, factory), null);
            } catch (RuntimeException e) {
                outgoing.onCompletion(null, e);
            }
        }
        Exception error = outgoing.failure();
        if (error == null && !outgoing.acknowledged()) {
            return false;
        }
        latest.remove(outgoing.destination(), outgoing);
        return error == null || explain(outgoing, error);
    }

    /** Always false: the record has not gone. */
    private boolean explain(Outgoing outgoing, Exception error) {
        outgoing.reset();
        if (outgoing.codec.fellShort(error)) {
            Codec stronger = outgoing.codec.nextIn(codecs);
            outgoing.codec = requireNonNullElse(stronger, Codec.CONFIGURED);
            if (stronger == null) {
                throw Faults.tooLarge(outgoing);
            }
            return false;
        }
        if (outgoing.isToBlameFor(error)) {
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
        producers.values().forEach(producer -> producer.close(Duration.ZERO));
        producers.clear();
        latest.clear();
    }
}
