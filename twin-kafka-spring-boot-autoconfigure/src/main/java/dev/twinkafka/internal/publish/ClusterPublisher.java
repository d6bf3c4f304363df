package dev.twinkafka.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClientRole;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.ValueCodec;
import dev.twinkafka.publish.KafkaPublisher;
import dev.twinkafka.publish.Publication;
import dev.twinkafka.schema.SchemaRegistryClient;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.Assert;

/** The publisher of one cluster. */
public final class ClusterPublisher implements KafkaPublisher, Draft.Sink, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ClusterPublisher.class);

    private final Cluster cluster;

    private final Schemas schemas;

    private final Supplier<ObservationRegistry> observations;

    private final LazyProducer producer;

    public ClusterPublisher(Cluster cluster, Schemas schemas, Supplier<ObservationRegistry> observations) {
        this.cluster = cluster;
        this.schemas = schemas;
        this.observations = observations;
        this.producer = new LazyProducer(cluster);
    }

    @Override
    public Publication to(String topic) {
        return Draft.of(this, topic);
    }

    public LazyProducer producer() {
        return producer;
    }

    /** Closes the producer of a cluster that is retired, which gives out no other. */
    public void releaseIfGone() {
        if (cluster.isGone()) {
            Optional.ofNullable(producer.detach()).ifPresent(open -> open.close(Duration.ZERO));
        }
    }

    /** Waits for what has been sent to be acknowledged, for a bounded time. */
    @Override
    public void close() {
        producer.close();
    }

    @Override
    public CompletableFuture<RecordMetadata> publish(Draft draft, @Nullable Object value) {
        cluster.settings().require(ClientRole.PRODUCER, "a KafkaPublisher");
        cluster.requireInService();
        Headers headers = new RecordHeaders(draft.headerList().toArray(Header[]::new));
        byte[] body = body(draft, headers, value);
        Observation observation = ContextPropagation.stamp(cluster, draft.topic(), headers, observations.get());
        CompletableFuture<RecordMetadata> acknowledged = new CompletableFuture<>();
        try {
            producer.send(
                    new ProducerRecord<>(
                            draft.topic(),
                            draft.partitionNumber(),
                            draft.epochMillis(),
                            draft.keyBytes(),
                            body,
                            headers),
                    (metadata, error) -> {
                        if (error == null) {
                            observation.stop();
                            acknowledged.complete(metadata);
                        } else {
                            // Callers often drop the future, and the loss must not be silent.
                            LOG.error(
                                    "A record for topic '{}' on {} was not delivered: {}",
                                    draft.topic(),
                                    cluster.alias(),
                                    cluster.describe(error));
                            observation.error(error).stop();
                            acknowledged.completeExceptionally(error);
                        }
                    });
        } catch (RuntimeException ex) {
            observation.error(ex).stop();
            throw ex;
        }
        return acknowledged;
    }

    @Override
    public byte @Nullable [] bytes(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        if (value instanceof CharSequence || value instanceof UUID) {
            return value.toString().getBytes(UTF_8);
        }
        return schemas.json(value);
    }

    private byte @Nullable [] body(Draft draft, Headers headers, @Nullable Object value) {
        String subject = draft.subjectName();
        if (subject == null) {
            Assert.isNull(draft.subjectVersion(), "A version needs a subject.");
            return bytes(value);
        }
        ValueCodec codec = schemas.codec(cluster.clusterName());
        return value == null
                ? null
                : codec.encode(
                        draft.topic(),
                        headers,
                        subject,
                        requireNonNullElse(draft.subjectVersion(), SchemaRegistryClient.LATEST),
                        value);
    }
}
