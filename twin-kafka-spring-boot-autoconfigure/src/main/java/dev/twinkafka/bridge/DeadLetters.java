package dev.twinkafka.bridge;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.route.Route;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Writes one route's dead letters to the cluster that they came from, on a thread of its own. */
final class DeadLetters implements AutoCloseable {

    /** Room for the dead letter's own headers, on top of what the source topic allows. */
    private static final int HEADROOM_BYTES = 64 * 1024;

    private final Route route;

    private final Cluster source;

    private final String topic;

    private final ThreadPoolExecutor writer;

    private volatile @Nullable Producer<byte[], byte[]> producer;

    private boolean topicSeenTo;

    DeadLetters(Route route, Cluster source, String topic) {
        this.route = route;
        this.source = source;
        this.topic = topic;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("twin-kafka-" + route.id() + "-dlq-");
        threads.setDaemon(true);
        this.writer = new ThreadPoolExecutor(0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), threads);
    }

    /** Completes when the broker has acknowledged the dead letter, and fails at the route's deadline for that. */
    CompletableFuture<Void> write(Transfer transfer, String error) {
        CompletableFuture<Void> written = new CompletableFuture<Void>()
                .orTimeout(route.failures().deadLetterTimeout().toMillis(), TimeUnit.MILLISECONDS);
        writer.execute(() -> send(transfer, error, true, written));
        return written;
    }

    private void send(Transfer transfer, String error, boolean keepTimestamp, CompletableFuture<Void> written) {
        if (written.isDone()) {
            return;
        }
        try {
            seeToTopic(transfer.record.topic());
            producer()
                    .send(
                            DeadLetterFormat.wrap(topic, route.id(), transfer.record, error, keepTimestamp),
                            (metadata, failure) -> {
                                if (failure == null) {
                                    written.complete(null);
                                } else if (failure instanceof InvalidTimestampException && keepTimestamp) {
                                    writer.execute(() -> send(transfer, error, false, written));
                                } else {
                                    written.completeExceptionally(failure);
                                }
                            });
        } catch (RuntimeException e) {
            // A producer that throws is past use.
            closeProducer();
            written.completeExceptionally(e);
        }
    }

    private void seeToTopic(String sourceTopic) {
        if (!topicSeenTo
                && route.failures().createDeadLetterTopic()
                && source.createsTopics()
                && !AdminCalls.describe(source.writingAdmin(), List.of(topic))
                        .found()
                        .containsKey(topic)) {
            Map<String, String> settings =
                    new HashMap<>(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE));
            String limit = AdminCalls.settings(source.readingAdmin(), List.of(sourceTopic))
                    .getOrDefault(sourceTopic, Map.of())
                    .get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
            if (limit != null) {
                settings.put(
                        TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                        Long.toString(Math.min(Integer.MAX_VALUE, Long.parseLong(limit) + HEADROOM_BYTES)));
            }
            // If this is refused the write goes ahead all the same: it either works or says what is wrong.
            topicSeenTo = AdminCalls.create(source.writingAdmin(), List.of(AdminCalls.newTopic(topic, 1, settings)))
                    .isEmpty();
        } else {
            topicSeenTo = true;
        }
    }

    private Producer<byte[], byte[]> producer() {
        Producer<byte[], byte[]> current = producer;
        if (current == null) {
            int timeout = (int) Math.min(
                    Integer.MAX_VALUE, route.failures().deadLetterTimeout().toMillis());
            Map<String, Object> settings =
                    new ProducerTuning(source.producerSettings()).single("twin-kafka-" + route.id() + "-dlq");
            // The producer gives up when the route does, so that copies do not pile up during an outage.
            settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeout);
            settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeout);
            settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeout);
            settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
            current = source.createProducer(settings);
            producer = current;
        }
        return current;
    }

    private void closeProducer() {
        Producer<byte[], byte[]> current = producer;
        producer = null;
        if (current != null) {
            current.close(Duration.ZERO);
        }
    }

    @Override
    public void close() {
        writer.shutdownNow();
        closeProducer();
    }
}
