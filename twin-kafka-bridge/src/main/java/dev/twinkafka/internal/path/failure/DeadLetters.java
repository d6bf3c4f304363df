package dev.twinkafka.internal.path.failure;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.delivery.Codec;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.jspecify.annotations.Nullable;

/** Writes one route's dead letters to the cluster that they came from, on a thread of its own. */
final class DeadLetters implements AutoCloseable {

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
    DeadLetters(Route route, Cluster source, String topic, Supplier<Set<String>> sourceTopics) {
        this.sourceTopics = sourceTopics;
        this.factory = new RouteProducers(
                source, route.clientId() + "-dlq", route.limits().maxRecordBytes());
        this.route = route;
        this.source = source;
        this.topic = topic;

        this.writer = new ThreadPoolExecutor(
                0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), Threads.daemons(route.clientId() + "-dlq-"));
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
        DeadLetterTopic letters = new DeadLetterTopic(route, source, topic);
        if (current != null && known != null && current.replaces(known.id())) {
            letters.keepLetters(current, true);
        }
        known = current != null ? current : letters.create(sourceTopics.get());
        topicSeenAt = System.nanoTime();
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
