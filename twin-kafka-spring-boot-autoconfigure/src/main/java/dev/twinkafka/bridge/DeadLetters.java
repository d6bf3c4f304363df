package dev.twinkafka.bridge;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.Answers;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.TopicSettings;
import dev.twinkafka.route.Route;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Writes one route's dead letters to the cluster that they came from, on a thread of its own. */
final class DeadLetters implements AutoCloseable {

    /** Room for the dead letter's own headers, on top of what the source topic allows. */
    private static final int HEADROOM_BYTES = 64 * 1024;

    /** A write to a missing topic would have the broker create it with its defaults. */
    private static final long TOPIC_TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** @param sourceTopics the route's, for whose largest record a new dead-letter topic has room */
    private record Letter(Transfer transfer, String error, Set<String> sourceTopics, CompletableFuture<Void> written) {}

    private final Route route;

    private final Cluster source;

    private final String topic;

    private final ThreadPoolExecutor writer;

    private final Map<Codec, Producer<byte[], byte[]>> producers = new ConcurrentHashMap<>();

    /** Null until the topic is known to exist. */
    private @Nullable Long topicSeenAt;

    private @Nullable SourceTopic known;

    DeadLetters(Route route, Cluster source, String topic) {
        this.route = route;
        this.source = source;
        this.topic = topic;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("twin-kafka-" + route.id() + "-dlq-");
        threads.setDaemon(true);
        this.writer = new ThreadPoolExecutor(0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), threads);
    }

    /** Completes when the broker has acknowledged the dead letter, and fails at the route's deadline for that. */
    CompletableFuture<Void> write(Transfer transfer, String error, Set<String> sourceTopics) {
        CompletableFuture<Void> written = new CompletableFuture<Void>()
                .orTimeout(route.failures().deadLetterTimeout().toMillis(), TimeUnit.MILLISECONDS);
        writer.execute(() -> send(new Letter(transfer, error, sourceTopics, written), true, Codec.CONFIGURED));
        return written;
    }

    private void send(Letter letter, boolean keepTimestamp, Codec codec) {
        CompletableFuture<Void> written = letter.written();
        if (written.isDone()) {
            return;
        }
        try {
            ensureTopicExists(letter.sourceTopics());
            Codec stronger = codec.nextIn(Codec.allowedBy(source.producerSettings()));
            producers
                    .computeIfAbsent(codec, this::createProducer)
                    .send(
                            DeadLetterFormat.wrap(
                                    topic, route.id(), letter.transfer().record, letter.error(), keepTimestamp),
                            (metadata, failure) -> {
                                if (failure == null) {
                                    written.complete(null);
                                } else if (failure instanceof InvalidTimestampException && keepTimestamp) {
                                    writer.execute(() -> send(letter, false, codec));
                                } else if (stronger != null && codec.fellShort(failure)) {
                                    writer.execute(() -> send(letter, keepTimestamp, stronger));
                                } else {
                                    written.completeExceptionally(failure);
                                }
                            });
        } catch (RuntimeException | OutOfMemoryError e) {
            // A producer that throws is past use.
            closeProducers();
            written.completeExceptionally(e);
        }
    }

    private void ensureTopicExists(Set<String> sourceTopics) {
        if (topicSeenAt != null && System.nanoTime() - topicSeenAt < TOPIC_TRUSTED_NANOS) {
            return;
        }
        AdminCalls.Described described = AdminCalls.describe(source.writingAdmin(), List.of(topic));
        if (!described.denied().isEmpty()) {
            throw new TopicAuthorizationException(described.denied());
        }
        SourceTopic current = described.found().get(topic);
        if (current == null || !current.equals(known)) {
            closeProducers();
        }
        known = current != null ? current : create(sourceTopics);
        topicSeenAt = System.nanoTime();
    }

    private SourceTopic create(Set<String> sourceTopics) {
        if (!route.failures().createDeadLetterTopic() || !source.createsTopics()) {
            throw new KafkaException("the topic does not exist, and this route does not create it");
        }
        Map<String, String> settings =
                new HashMap<>(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE));
        Answers<String, TopicSettings> ofSources = AdminCalls.settings(source.readingAdmin(), sourceTopics);
        OptionalLong largest = sourceTopics.stream()
                .flatMap(name -> ofSources.unlessRefused(name).stream())
                .map(each -> each.values().get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG))
                .filter(Objects::nonNull)
                .mapToLong(Long::parseLong)
                .max();
        KafkaException refused = create(settings, largest, HEADROOM_BYTES);
        if (refused instanceof PolicyViolationException || refused instanceof InvalidConfigurationException) {
            // A managed service caps the size, and the source may already be at the cap.
            refused = create(settings, largest, 0);
        }
        if (refused != null) {
            throw new KafkaException("the topic does not exist, and creating it failed", refused);
        }
        return AdminCalls.describeNew(source.writingAdmin(), topic);
    }

    private @Nullable KafkaException create(Map<String, String> settings, OptionalLong largest, int headroom) {
        largest.ifPresent(bytes -> settings.put(
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Long.toString(Math.min(Integer.MAX_VALUE, bytes + headroom))));
        return AdminCalls.create(source.writingAdmin(), List.of(AdminCalls.newTopic(topic, 1, settings)))
                .get(topic);
    }

    private Producer<byte[], byte[]> createProducer(Codec codec) {
        int timeout = (int)
                Math.min(Integer.MAX_VALUE, route.failures().deadLetterTimeout().toMillis());
        Map<String, Object> settings = codec.appliedTo(
                new ProducerTuning(source.producerSettings(), route.pace().maxRecordBytes())
                        .single("twin-kafka-" + route.id() + "-dlq-" + codec.ordinal()));
        // The producer gives up when the route does, so that copies do not pile up during an outage.
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeout);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeout);
        settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeout);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);

        return source.createProducer(settings);
    }

    private void closeProducers() {
        producers.values().forEach(producer -> producer.close(Duration.ZERO));
        producers.clear();
    }

    @Override
    public void close() {
        writer.shutdownNow();
        closeProducers();
    }
}
