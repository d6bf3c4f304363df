package dev.twinkafka.internal.path.failure;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.delivery.Codec;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Threads;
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
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/** Writes one route's dead letters to the cluster that they came from, on a thread of its own. */
public final class DeadLetters implements AutoCloseable {

    /** Room for the dead letter's own headers, on top of what the source topic allows. */
    private static final int HEADROOM_BYTES = 64 * 1024;

    /** A write to a missing topic would have the broker create it with its defaults. */
    private static final long TOPIC_TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private record Letter(BufferedRecord buffered, String error, CompletableFuture<Void> written) {}

    private final Route route;

    private final Cluster source;

    private final String topic;
    private final RouteProducers factory;
    private final Supplier<Set<String>> sourceTopics;

    private final ThreadPoolExecutor writer;

    private final Map<Codec, Producer<byte[], byte[]>> producers = new ConcurrentHashMap<>();

    /** Null until the topic is known to exist. */
    private @Nullable Long topicSeenAt;

    private @Nullable TopicInfo known;

    /** @param sourceTopics the route's, for whose largest record a new dead-letter topic has room */
    public DeadLetters(Route route, Cluster source, String topic, Supplier<Set<String>> sourceTopics) {
        this.sourceTopics = sourceTopics;
        this.factory = new RouteProducers(
                source, "twin-kafka-" + route.id() + "-dlq", route.limits().maxRecordBytes());
        this.route = route;
        this.source = source;
        this.topic = topic;

        this.writer = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                Threads.daemons("twin-kafka-" + route.id() + "-dlq-"));
    }

    /** Completes when the broker has acknowledged the dead letter, and fails at the route's deadline for that. */
    CompletableFuture<Void> write(BufferedRecord buffered, String error) {
        CompletableFuture<Void> written = new CompletableFuture<Void>()
                .orTimeout(route.failures().deadLetterTimeout().toMillis(), TimeUnit.MILLISECONDS);
        writer.execute(() -> send(new Letter(buffered, error, written), true, Codec.CONFIGURED));
        return written;
    }

    private void send(Letter letter, boolean keepTimestamp, Codec codec) {
        CompletableFuture<Void> written = letter.written();
        if (written.isDone()) {
            return;
        }
        try {
            ensureTopicExists();
            Codec stronger = codec.nextIn(factory.codecs());
            producers
                    .computeIfAbsent(
                            codec, key -> factory.single(codec, route.failures().deadLetterTimeout()))
                    .send(
                            DeadLetterFormat.wrap(
                                    topic, route.id(), letter.buffered().record, letter.error(), keepTimestamp),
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

    private void ensureTopicExists() {
        if (topicSeenAt != null && System.nanoTime() - topicSeenAt < TOPIC_TRUSTED_NANOS) {
            return;
        }
        TopicInfo current = source.writingAdmin().describe(List.of(topic)).all().get(topic);
        if (current == null || !current.equals(known)) {
            closeProducers();
        }
        known = current != null ? current : create(sourceTopics.get());
        topicSeenAt = System.nanoTime();
    }

    private TopicInfo create(Set<String> sourceTopics) {
        if (!route.failures().createDeadLetterTopic() || !source.createsTopics()) {
            throw new KafkaException("the topic does not exist, and this route does not create it");
        }
        Map<String, String> settings =
                new HashMap<>(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE));
        Answers<String, TopicSettings> ofSources = source.readingAdmin().settings(sourceTopics);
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
        return source.writingAdmin().describeNew(topic);
    }

    private @Nullable KafkaException create(Map<String, String> settings, OptionalLong largest, int headroom) {
        largest.ifPresent(bytes -> settings.put(
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Long.toString(Math.min(Integer.MAX_VALUE, bytes + headroom))));
        return source.writingAdmin()
                .create(List.of(AdminCalls.newTopic(topic, 1, settings)))
                .get(topic);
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
