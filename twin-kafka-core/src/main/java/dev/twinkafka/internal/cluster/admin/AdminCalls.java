package dev.twinkafka.internal.cluster.admin;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.support.KafkaErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DeleteRecordsOptions;
import org.apache.kafka.clients.admin.DeletedRecords;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * One login's admin requests, each with a deadline: those about topics and their partitions, and the way to the rest.
 * Failures come as Kafka's own unchecked exceptions.
 */
public record AdminCalls(Admin client) {

    /** For questions, which a healthy cluster answers at once. */
    public static final int READ_TIMEOUT_MS = 5_000;

    /** For changes, of which a thousand may go in one request. */
    public static final int WRITE_TIMEOUT_MS = 60_000;

    public GroupCalls groups() {
        return new GroupCalls(client);
    }

    public ProducerCalls producers() {
        return new ProducerCalls(this);
    }

    public AclCalls acls() {
        return new AclCalls(client);
    }

    public static <T> T get(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Asks again for as long as the request fails in one way, which the brokers soon get over. */
    public static <T> T retrying(Class<? extends KafkaException> passing, Duration timeout, Supplier<T> request) {
        long until = System.nanoTime() + timeout.toNanos();
        while (true) {
            try {
                return request.get();
            } catch (KafkaException e) {
                if (!passing.isInstance(e) || System.nanoTime() - until >= 0) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
            }
        }
    }

    /**
     * What a cluster says of some topics. One that is in neither part does not exist.
     *
     * @param denied those that the credentials may not describe
     * @param leaderless partitions about which any question would only time out
     * @param replicas each topic's replication factor
     */
    public record Described(
            Map<String, TopicInfo> found,
            Set<String> denied,
            Set<TopicPartition> leaderless,
            Map<String, Integer> replicas) {

        public Described(Map<String, TopicInfo> found, Set<String> denied, Set<TopicPartition> leaderless) {
            this(found, denied, leaderless, new HashMap<>());
        }

        /** @throws TopicAuthorizationException if any may not be described */
        public Map<String, TopicInfo> all() {
            if (!denied.isEmpty()) {
                throw new TopicAuthorizationException(denied);
            }
            return found;
        }
    }

    public Described describe(Collection<String> topics) {
        Described described = new Described(new TreeMap<>(), new TreeSet<>(), new HashSet<>());
        client.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(READ_TIMEOUT_MS))
                .topicNameValues()
                .forEach((name, future) -> {
                    try {
                        TopicDescription topic = get(future);
                        described.found().put(name, TopicInfo.of(topic));
                        topic.partitions()
                                .forEach(partition -> described
                                        .replicas()
                                        .merge(name, partition.replicas().size(), Math::min));
                        topic.partitions().stream()
                                .filter(partition -> partition.leader() == null
                                        || partition.leader().isEmpty())
                                .forEach(partition ->
                                        described.leaderless().add(new TopicPartition(name, partition.partition())));
                    } catch (TopicAuthorizationException e) {
                        described.denied().add(name);
                    } catch (UnknownTopicOrPartitionException e) {
                        described.found().remove(name);
                    }
                });
        return described;
    }

    /** Those that the login may describe, without Kafka's own. */
    public Set<String> topicNames() {
        return get(client.listTopics(new ListTopicsOptions().timeoutMs(READ_TIMEOUT_MS))
                .names());
    }

    /** The leader of each partition of these topics, as far as they exist, may be described and have one. */
    public Map<TopicIdPartition, Node> leaders(Collection<String> topics) {
        Answers<String, TopicDescription> answers = Answers.of(
                client.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(READ_TIMEOUT_MS))
                        .topicNameValues(),
                topic -> topic);
        answers.failed()
                .values()
                .removeIf(error -> error instanceof TopicAuthorizationException
                        || error instanceof UnknownTopicOrPartitionException);
        Map<TopicIdPartition, Node> leaders = new HashMap<>();
        answers.all()
                .forEach((name, topic) -> topic.partitions().stream()
                        .filter(partition -> partition.leader() != null
                                && !partition.leader().isEmpty())
                        .forEach(partition -> leaders.put(
                                new TopicIdPartition(TopicInfo.of(topic).id(), partition.partition(), name),
                                partition.leader())));
        return leaders;
    }

    /** A topic that has just been created, once the brokers have heard of it. */
    public TopicInfo describeNew(String topic) {
        return retrying(
                UnknownTopicOrPartitionException.class,
                Duration.ofMillis(READ_TIMEOUT_MS),
                () -> describe(topic)
                        .orElseThrow(() -> new UnknownTopicOrPartitionException(
                                "The topic " + topic + " was created, and does not show")));
    }

    /** Empty if the topic does not exist, or may not be described. */
    public Optional<TopicInfo> describe(String topic) {
        return Optional.ofNullable(describe(List.of(topic)).found().get(topic));
    }

    /** Null where the service gives no id, or refuses the request. */
    public @Nullable String clusterId() {
        KafkaFuture<String> id = client.describeCluster(new DescribeClusterOptions().timeoutMs(READ_TIMEOUT_MS))
                .clusterId();
        return isRefusal(failureOf(id)) || requireNonNullElse(get(id), "").isBlank() ? null : get(id);
    }

    /** With a client of its own. Null also where the cluster does not answer. */
    public static @Nullable String clusterIdAt(Map<String, Object> settings) {
        try (Admin admin = Admin.create(settings)) {
            return new AdminCalls(admin).clusterId();
        } catch (KafkaException silent) {
            return null;
        }
    }

    /** Fails the requests that are under way. */
    public void closeNow() {
        client.close(Duration.ofMillis(1));
    }

    public Answers<String, TopicSettings> settings(Collection<String> topics) {
        Map<String, KafkaFuture<Config>> asked = new HashMap<>();
        if (!topics.isEmpty()) {
            client.describeConfigs(
                            topics.stream().map(AdminCalls::resourceOf).toList(),
                            new DescribeConfigsOptions().timeoutMs(READ_TIMEOUT_MS))
                    .values()
                    .forEach((resource, future) -> asked.put(resource.name(), future));
        }
        return Answers.of(asked, TopicSettings::of);
    }

    /** False also where the cluster refuses to tell. */
    public boolean isKnownCompacted(String topic) {
        return settings(List.of(topic))
                .unlessRefused(topic)
                .filter(TopicSettings::compacted)
                .isPresent();
    }

    /** Sets some of a topic's settings; returns why that failed, if it did. */
    public @Nullable KafkaException alter(String topic, Map<String, String> settings) {
        return alter(topic, settings, Set.of());
    }

    /** @param removed settings that go back to the cluster's default */
    public @Nullable KafkaException alter(String topic, Map<String, String> settings, Set<String> removed) {
        List<AlterConfigOp> changes = new ArrayList<>();
        settings.forEach(
                (key, value) -> changes.add(new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET)));
        removed.forEach(key -> changes.add(new AlterConfigOp(new ConfigEntry(key, ""), AlterConfigOp.OpType.DELETE)));
        return failureOf(client.incrementalAlterConfigs(
                        Map.of(resourceOf(topic), changes), new AlterConfigsOptions().timeoutMs(READ_TIMEOUT_MS))
                .all());
    }

    private static ConfigResource resourceOf(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }

    /** Each partition's high watermark, which counts open transactions and what follows them, and its leader's epoch. */
    public Answers<TopicPartition, LogPosition> ends(Collection<TopicPartition> partitions) {
        return Answers.of(
                listOffsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED),
                end -> new LogPosition(end.offset(), end.leaderEpoch().orElse(null)));
    }

    /** @throws KafkaException unless every partition tells its high watermark */
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
        return Answers.of(
                        listOffsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED),
                        ListOffsetsResultInfo::offset)
                .all();
    }

    /** Where a {@code read_committed} reader of each partition would stop: before the first open transaction. */
    public Answers<TopicPartition, Long> stableEnds(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest());
    }

    public Answers<TopicPartition, Long> beginnings(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest());
    }

    public long end(TopicPartition partition) {
        return ends(List.of(partition)).get(partition).offset();
    }

    public long stableEnd(TopicPartition partition) {
        return stableEnds(List.of(partition)).get(partition);
    }

    public long beginning(TopicPartition partition) {
        return beginnings(List.of(partition)).get(partition);
    }

    /** The record that a search by time finds in each partition, committed or not. Where there is none, offset and timestamp are -1. */
    public Answers<TopicPartition, ListOffsetsResultInfo> search(
            Collection<TopicPartition> partitions, OffsetSpec spec) {
        return Answers.of(listOffsets(partitions, spec, IsolationLevel.READ_UNCOMMITTED), found -> found);
    }

    public Answers<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec spec) {
        return Answers.of(listOffsets(partitions, spec, IsolationLevel.READ_COMMITTED), ListOffsetsResultInfo::offset);
    }

    private Map<TopicPartition, KafkaFuture<ListOffsetsResultInfo>> listOffsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        if (partitions.isEmpty()) {
            return Map.of();
        }
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        partitions.forEach(partition -> request.put(partition, spec));
        ListOffsetsResult result =
                client.listOffsets(request, new ListOffsetsOptions(isolation).timeoutMs(READ_TIMEOUT_MS));
        return request.keySet().stream().collect(Collectors.toMap(Function.identity(), result::partitionResult));
    }

    /** What this login may do on the cluster as a whole; empty where the cluster will not tell. */
    public Set<AclOperation> clusterRights() {
        KafkaFuture<Set<AclOperation>> rights = client.describeCluster(new DescribeClusterOptions()
                        .includeAuthorizedOperations(true)
                        .timeoutMs(READ_TIMEOUT_MS))
                .authorizedOperations();
        return isRefusal(failureOf(rights)) ? Set.of() : requireNonNullElse(get(rights), Set.of());
    }

    /** The offset of the first record that is stamped this late, or else the given end. */
    public long offsetAt(TopicPartition partition, long timestamp, long end) {
        long offset = offsets(List.of(partition), OffsetSpec.forTimestamp(Math.max(0, timestamp)))
                .get(partition);
        return offset < 0 ? end : Math.min(offset, end);
    }

    /** Creates topics with the cluster's own replication; returns why each one that is still missing was refused. */
    public Map<String, KafkaException> create(Collection<NewTopic> topics) {
        Map<String, KafkaException> refused = new HashMap<>();
        client.createTopics(topics, new CreateTopicsOptions().timeoutMs(WRITE_TIMEOUT_MS))
                .values()
                .forEach((name, future) -> {
                    KafkaException error = failureOf(future);
                    if (error != null && !(error instanceof TopicExistsException)) {
                        refused.put(name, error);
                    }
                });
        return refused;
    }

    /** Has the cluster say what it would make of these topics, and makes none. */
    public CreateTopicsResult tryCreating(Collection<NewTopic> topics) {
        return client.createTopics(
                topics, new CreateTopicsOptions().validateOnly(true).timeoutMs(READ_TIMEOUT_MS));
    }

    /** Returns why that failed, if it did. */
    public @Nullable KafkaException grow(String topic, int partitions) {
        return failureOf(client.createPartitions(
                        Map.of(topic, NewPartitions.increaseTo(partitions)),
                        new CreatePartitionsOptions().timeoutMs(WRITE_TIMEOUT_MS))
                .all());
    }

    /** Deletes each partition's records below an offset. */
    public Answers<TopicPartition, Long> deleteBelow(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, RecordsToDelete> request = new HashMap<>();
        offsets.forEach((partition, offset) -> request.put(partition, RecordsToDelete.beforeOffset(offset)));
        return Answers.of(
                client.deleteRecords(request, new DeleteRecordsOptions().timeoutMs(READ_TIMEOUT_MS))
                        .lowWatermarks(),
                DeletedRecords::lowWatermark);
    }

    public static NewTopic newTopic(String name, int partitions, Map<String, String> settings) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
    }

    /** Whether the cluster turned down the right or the kind of request, so that asking again will not help. */
    public static boolean isRefusal(@Nullable KafkaException error) {
        return error instanceof AuthorizationException
                || error instanceof UnsupportedVersionException
                || error instanceof PolicyViolationException
                || error instanceof InvalidRequestException;
    }

    public static @Nullable KafkaException failureOf(KafkaFuture<?> future) {
        return KafkaErrors.of(() -> get(future));
    }
}
