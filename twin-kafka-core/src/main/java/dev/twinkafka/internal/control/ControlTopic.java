package dev.twinkafka.internal.control;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.CompactedTopic;
import dev.twinkafka.internal.log.PartitionReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's control topic. It keeps what it has read, and holds a client only during a call unless it is followed. Any thread may use it.
 */
public final class ControlTopic {

    /** What a look at the topic came to. */
    public enum Access {
        ABSENT,
        DENIED,
        READ
    }

    private static final long DENIED_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final long KEPT_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final int MAX_ENTRIES = 200_000;
    private static final int MAX_RECORD_BYTES = 1 << 20;
    private static final String CLIENT_ID = "twin-kafka-control-";
    private static final AtomicInteger CLIENTS = new AtomicInteger();

    private final Cluster cluster;
    private final TopicPartition partition;
    private final Map<String, Map<List<String>, ControlRecord>> entries = new HashMap<>();
    private @Nullable TopicInfo topic;
    private @Nullable Long deniedAt;
    private long readUpTo;
    private int followers;
    private @Nullable PartitionReader reader;
    private long grewAt;

    public static ControlTopic of(Cluster cluster) {
        return new ControlTopic(cluster);
    }

    public ControlTopic(Cluster cluster) {
        this(cluster, cluster.settings().controlTopic());
    }

    private ControlTopic(Cluster cluster, String name) {
        this.cluster = cluster;
        this.partition = new TopicPartition(name, 0);
    }

    /** Its companion, for what is written every few seconds and matters only while it is new. */
    static ControlTopic ofHeartbeats(Cluster cluster) {
        return new ControlTopic(cluster, cluster.settings().heartbeatTopic());
    }

    public Cluster cluster() {
        return cluster;
    }

    public TopicPartition partition() {
        return partition;
    }

    /**
     * Reads on to the topic's end.
     *
     * @throws KafkaException if the cluster does not answer
     */
    public synchronized Access refresh() {
        if (!cluster.consumerEnabled() || (deniedAt != null && System.nanoTime() - deniedAt < DENIED_NANOS)) {
            return Access.DENIED;
        }
        try {
            AdminCalls admin = cluster.readingAdmin();
            TopicInfo current = admin.describe(List.of(partition.topic())).all().get(partition.topic());
            long end = current == null ? 0 : admin.end(partition);
            if (!Objects.equals(current, topic) || end < readUpTo) {
                entries.clear();
                release();
                readUpTo = 0;
                topic = current;
            }
            readTo(end);
            return current == null ? Access.ABSENT : Access.READ;
        } catch (TopicAuthorizationException e) {
            deniedAt = System.nanoTime();
            return Access.DENIED;
        }
    }

    /** As {@link #refresh}, for a feature that cannot work without the topic. */
    public synchronized void refreshOrFail() {
        deniedAt = null;
        if (refresh() == Access.DENIED) {
            throw new TopicAuthorizationException(
                    "Not authorized to read the topic " + partition.topic() + " on the " + cluster.alias() + " cluster",
                    Set.of(partition.topic()));
        }
    }

    /** Keeps a consumer for as long as the topic keeps growing, until each that called this with true has called it with false. */
    public synchronized void followed(boolean value) {
        followers += value ? 1 : -1;
        release();
    }

    private void release() {
        Optional.ofNullable(reader).ifPresent(PartitionReader::close);
        reader = null;
    }

    private void readTo(long end) {
        boolean keep = followers > 0 && System.nanoTime() - grewAt < KEPT_NANOS;
        try {
            if (end > readUpTo) {
                grewAt = System.nanoTime();
                reader = reader != null
                        ? reader
                        : new PartitionReader(
                                cluster,
                                CLIENT_ID + CLIENTS.incrementAndGet(),
                                IsolationLevel.READ_UNCOMMITTED,
                                MAX_RECORD_BYTES,
                                8L * MAX_RECORD_BYTES);
                reader.cursor(partition, readUpTo, end).stream()
                        .flatMap(record ->
                                Stream.ofNullable(ControlRecord.parse(record.key(), record.value(), record.offset())))
                        .forEach(this::apply);
                readUpTo = end;
            }
        } finally {
            if (!keep || readUpTo != end) {
                release();
            }
        }
    }

    private void apply(ControlRecord entry) {
        Map<List<String>, ControlRecord> ofKind = entries.computeIfAbsent(entry.kind(), kind -> new LinkedHashMap<>());
        ofKind.remove(entry.key());
        if (entry.value() != null) {
            ofKind.put(entry.key(), entry);
        }
        if (ofKind.size() > MAX_ENTRIES) {
            throw new KafkaException(
                    "The topic " + partition.topic() + " has more than " + MAX_ENTRIES + " entries of one kind");
        }
    }

    /** The entries of one kind as they were last read, oldest first. */
    public synchronized List<ControlRecord> entries(String kind) {
        return List.copyOf(entries.getOrDefault(kind, Map.of()).values());
    }

    /**
     * Appends entries, and makes the topic if it is missing.
     *
     * @throws KafkaException unless all were acknowledged
     */
    public void write(List<ControlRecord> records) {
        if (!records.isEmpty()) {
            require();
            Producer<byte[], byte[]> producer = newProducer();
            try {
                write(producer, records);
            } finally {
                producer.close(Duration.ZERO);
            }
        }
    }

    ProducerRecord<byte[], byte[]> producerRecord(ControlRecord record) {
        return new ProducerRecord<>(partition.topic(), 0, record.keyBytes(), record.valueBytes());
    }

    /** One that is in no group, and hears of each record at once. */
    Consumer<byte[], byte[]> newConsumer() {
        Map<String, Object> settings = PartitionReader.requiredConsumerSettings(CLIENT_ID + CLIENTS.incrementAndGet());
        settings.put(ConsumerConfig.GROUP_ID_CONFIG, null);
        settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, null);
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG, null);
        settings.put(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG, List.of());
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1);
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 2_000);
        return cluster.createConsumer(settings, Map.of());
    }

    Producer<byte[], byte[]> newProducer() {
        return cluster.createProducer(Map.of(
                ProducerConfig.CLIENT_ID_CONFIG,
                CLIENT_ID + CLIENTS.incrementAndGet(),
                ProducerConfig.ACKS_CONFIG,
                "all",
                ProducerConfig.LINGER_MS_CONFIG,
                0,
                ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
                false,
                ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION,
                1,
                ProducerConfig.INTERCEPTOR_CLASSES_CONFIG,
                List.of(),
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                AdminCalls.READ_TIMEOUT_MS,
                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                AdminCalls.READ_TIMEOUT_MS,
                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                2 * AdminCalls.READ_TIMEOUT_MS));
    }

    void write(Producer<byte[], byte[]> producer, List<ControlRecord> records) {
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        for (ControlRecord record : records) {
            Future<RecordMetadata> answer = producer.send(producerRecord(record));
            if (answer.isDone()) {
                // Or each further one would wait as long for metadata.
                AdminCalls.get(answer);
            }
            sent.add(answer);
        }
        sent.forEach(AdminCalls::get);
    }

    /** @throws KafkaException if the topic is missing and cannot be made, or would lose entries */
    public void require() {
        new CompactedTopic(cluster, partition.topic()).require("twin-kafka's shared state", true);
    }
}
