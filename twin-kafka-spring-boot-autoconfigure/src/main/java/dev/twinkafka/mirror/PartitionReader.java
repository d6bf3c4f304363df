package dev.twinkafka.mirror;

import dev.twinkafka.Internal;
import dev.twinkafka.cluster.Cluster;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads stretches of partitions, outside any group. One thread uses it. */
@Internal
public final class PartitionReader implements AutoCloseable {

    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Consumer<byte[], byte[]> consumer;

    private @Nullable TopicPartition assigned;

    public PartitionReader(Cluster cluster, String clientId, IsolationLevel isolation) {
        Map<String, Object> settings = faithfulReading(clientId);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation.toString());
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, null);
        settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, null);
        settings.put(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, List.of());
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 5_000);
        // The fetch that goes ahead for one partition must not keep the next one waiting.
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
        this.consumer = cluster.createConsumer(settings, Map.of());
    }

    /** The consumer settings that no user's may override: committed records only, and no offset moved unasked. */
    public static Map<String, Object> faithfulReading(String clientId) {
        Map<String, Object> settings = new HashMap<>();
        settings.put(ConsumerConfig.CLIENT_ID_CONFIG, clientId);
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, IsolationLevel.READ_COMMITTED.toString());
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return settings;
    }

    /** The records from one offset up to another that exists. Several cursors may be open at once. */
    public Cursor cursor(TopicPartition partition, long from, long end) {
        return new Cursor(partition, from, end);
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(1)));
    }

    /** Holds at most one poll's records. Its methods throw a KafkaException if the cluster stops answering. */
    @Internal
    public final class Cursor {

        private final TopicPartition partition;

        private final long end;

        private final ArrayDeque<ConsumerRecord<byte[], byte[]>> buffer = new ArrayDeque<>();

        private long fetchedUpTo;

        private Cursor(TopicPartition partition, long from, long end) {
            this.partition = partition;
            this.fetchedUpTo = from;
            this.end = end;
        }

        /** Null at the end. */
        public @Nullable ConsumerRecord<byte[], byte[]> next() {
            peek();
            return buffer.pollFirst();
        }

        @Nullable
        ConsumerRecord<byte[], byte[]> peek() {
            long deadline = System.nanoTime() + TIMEOUT.toNanos();
            while (buffer.isEmpty() && fetchedUpTo < end) {
                if (fetch()) {
                    deadline = System.nanoTime() + TIMEOUT.toNanos();
                } else if (System.nanoTime() - deadline > 0) {
                    throw new org.apache.kafka.common.errors.TimeoutException(
                            "Reading " + partition + " made no progress at offset " + fetchedUpTo);
                }
            }
            return buffer.peekFirst();
        }

        /** Skips to an offset, unless it is past it. */
        void skipTo(long offset) {
            while (!buffer.isEmpty() && buffer.getFirst().offset() < offset) {
                buffer.removeFirst();
            }
            fetchedUpTo = Math.max(fetchedUpTo, offset);
        }

        private boolean fetch() {
            if (!partition.equals(assigned)) {
                consumer.assign(List.of(partition));
                assigned = partition;
                consumer.seek(partition, fetchedUpTo);
            } else if (consumer.position(partition, TIMEOUT) != fetchedUpTo) {
                consumer.seek(partition, fetchedUpTo);
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                if (record.offset() >= fetchedUpTo && record.offset() < end) {
                    buffer.addLast(record);
                }
            }
            long before = fetchedUpTo;
            fetchedUpTo = Math.max(before, consumer.position(partition, TIMEOUT));
            return fetchedUpTo > before;
        }
    }
}
