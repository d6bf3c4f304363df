package dev.twinkafka.internal.log;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.cluster.admin.TopicSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/**
 * A compacted topic that holds state. This makes it, appends to it, reads it and tells whether it was deleted. It keeps
 * no client and no record, so any thread may use it. A {@link LogReader} keeps a store up to date with it.
 *
 * @param clientId begins the id of each of its clients
 */
public record CompactedLog(Cluster cluster, String name, String clientId) {

    private static final Map<String, String> COMPACTED =
            Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
    /** Only closed segments are compacted, and each new reader reads what is not. */
    private static final Map<String, String> WITH_SHORT_SEGMENTS = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            TopicConfig.SEGMENT_MS_CONFIG,
            "600000");

    /** Two clients with one id clash in JMX. */
    private static final AtomicInteger CLIENTS = new AtomicInteger();

    /** An offset in one incarnation of a log. */
    public record Position(@Nullable TopicInfo topic, long offset) {

        /** The end of a log that does not exist, and the position of a reader that has not begun. */
        public static final Position NONE = new Position(null, 0);

        /** Whether what has been read up to here is of the log that now has this end. */
        public boolean leadsTo(Position end) {
            // Brokers without topic ids show a new topic only by its end.
            return (topic == null || topic.equals(end.topic)) && offset <= end.offset;
        }
    }

    /** The one that twin-kafka's own logs use, however many they were given. */
    public TopicPartition partition() {
        return new TopicPartition(name, 0);
    }

    /**
     * @param user what needs the topic, for messages
     * @param wasDeleted whether a broker may have made it again with its defaults, for a producer
     * @throws KafkaException if it is missing and cannot be made, or would lose its records
     */
    public TopicInfo require(String user, boolean wasDeleted) {
        AdminCalls admin = cluster.writingAdmin();
        TopicInfo topic = admin.describe(List.of(name)).found().get(name);
        if (topic == null) {
            create(admin, user);
            topic = admin.describeNew(name);
        }
        TopicSettings settings =
                admin.settings(List.of(name)).unlessRefused(name).orElse(null);
        String policy = settings == null ? null : settings.values().get(TopicConfig.CLEANUP_POLICY_CONFIG);
        if (settings != null
                && policy != null
                && !policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)
                && (settings.customized() || !wasDeleted || admin.alter(name, COMPACTED) != null)) {
            throw new KafkaException("the topic " + name + " has cleanup.policy=" + policy
                    + ", which would delete its records; set it to compact");
        }
        return topic;
    }

    private void create(AdminCalls admin, String user) {
        KafkaException refused = cluster.createsTopics()
                ? create(admin, WITH_SHORT_SEGMENTS)
                : new KafkaException("topics are not created on this cluster");
        if (refused instanceof PolicyViolationException || refused instanceof InvalidConfigurationException) {
            // Managed services let only some settings be set.
            refused = create(admin, COMPACTED);
        }
        if (refused != null) {
            throw new KafkaException(user + " needs the topic " + name
                    + ", with one partition and cleanup.policy=compact, and could not create it: "
                    + cluster.describe(refused));
        }
    }

    private @Nullable KafkaException create(AdminCalls admin, Map<String, String> settings) {
        return admin.create(List.of(AdminCalls.newTopic(name, 1, settings))).get(name);
    }

    /** Whether a topic that {@link #require} returned is known to be gone. It asks with the writer's login. */
    public boolean wasDeleted(TopicInfo known) {
        AdminCalls.Described described = cluster.writingAdmin().describe(List.of(name));
        TopicInfo current = described.found().get(name);
        return described.denied().isEmpty() && (current == null || current.replaces(known.id()));
    }

    /** Where some logs of one cluster end, from one request. */
    public static Map<TopicPartition, Position> ends(AdminCalls admin, Map<String, TopicInfo> existing) {
        Map<TopicPartition, Position> ends = new HashMap<>();
        admin.ends(existing.keySet().stream()
                        .map(topic -> new TopicPartition(topic, 0))
                        .toList())
                .all()
                .forEach((partition, end) ->
                        ends.put(partition, new Position(existing.get(partition.topic()), end.offset())));
        return ends;
    }

    /** Reads each partition from its beginning up to an offset that exists. */
    public void read(
            Map<TopicPartition, Long> ends,
            IsolationLevel isolation,
            PartitionReader.Limits limits,
            java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> each) {
        try (PartitionReader reader = new PartitionReader(cluster, nextClientId(), isolation, limits)) {
            ends.forEach((partition, end) -> reader.cursor(partition, 0, end).forEach(each));
        }
    }

    /** One that is in no group, and hears of each record at once. */
    public Consumer<byte[], byte[]> newFollower() {
        Map<String, Object> settings = PartitionReader.outsideAnyGroup(nextClientId());
        settings.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        settings.put(ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG, null);
        settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1);
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 2_000);
        return cluster.createConsumer(settings, Map.of());
    }

    /** @param value null to delete the key */
    public ProducerRecord<byte[], byte[]> entry(byte[] key, byte @Nullable [] value) {
        return new ProducerRecord<>(name, 0, key, value);
    }

    /**
     * Appends with a producer of its own. The topic must exist, or a broker may make it with its defaults.
     *
     * @throws KafkaException unless all were acknowledged
     */
    public void append(List<ProducerRecord<byte[], byte[]>> entries) {
        Producer<byte[], byte[]> producer = newProducer();
        try {
            append(producer, entries);
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    /** The same with one from {@link #newProducer}. */
    public static void append(Producer<byte[], byte[]> producer, List<ProducerRecord<byte[], byte[]>> entries) {
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        for (ProducerRecord<byte[], byte[]> entry : entries) {
            Future<RecordMetadata> answer = producer.send(entry);
            if (answer.isDone()) {
                // Or each further one would wait as long for metadata.
                AdminCalls.get(answer);
            }
            sent.add(answer);
        }
        sent.forEach(AdminCalls::get);
    }

    /** One that keeps its entries in order, and soon gives up. It serves any log of the cluster. */
    public Producer<byte[], byte[]> newProducer() {
        return cluster.createProducer(Map.of(
                ProducerConfig.CLIENT_ID_CONFIG,
                nextClientId(),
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

    public String nextClientId() {
        return clientId + "-" + CLIENTS.incrementAndGet();
    }
}
