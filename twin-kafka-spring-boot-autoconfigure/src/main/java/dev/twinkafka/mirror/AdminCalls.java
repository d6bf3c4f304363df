package dev.twinkafka.mirror;

import dev.twinkafka.Internal;
import dev.twinkafka.route.Start;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** The admin requests that routes make, each with a deadline. Failures come as Kafka's own unchecked exceptions. */
@Internal
public final class AdminCalls {

    /** For questions, which a healthy cluster answers at once. */
    public static final int READ_TIMEOUT_MS = 5_000;

    /** For changes, of which a thousand may go in one request. */
    public static final int WRITE_TIMEOUT_MS = 60_000;

    private AdminCalls() {}

    public static <T> T get(KafkaFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /**
     * What a cluster says of some topics. One that is in neither part does not exist.
     *
     * @param denied those that the credentials may not describe
     */
    @Internal
    public record Described(Map<String, SourceTopic> found, Set<String> denied) {}

    public static Described describe(Admin admin, Collection<String> topics) {
        Described described = new Described(new TreeMap<>(), new TreeSet<>());
        admin.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(READ_TIMEOUT_MS))
                .topicNameValues()
                .forEach((name, future) -> {
                    try {
                        described.found().put(name, SourceTopic.of(get(future)));
                    } catch (TopicAuthorizationException e) {
                        described.denied().add(name);
                    } catch (UnknownTopicOrPartitionException e) {
                        described.found().remove(name);
                    }
                });
        return described;
    }

    /** Each topic's effective settings. A topic is left out if the cluster will not tell them. */
    public static Map<String, Map<String, String>> settings(Admin admin, Collection<String> topics) {
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<String, Map<String, String>> settings = new HashMap<>();
        admin.describeConfigs(resources, new DescribeConfigsOptions().timeoutMs(READ_TIMEOUT_MS))
                .values()
                .forEach((resource, future) -> {
                    Config config = orNull(future);
                    if (config != null) {
                        settings.put(
                                resource.name(),
                                config.entries().stream()
                                        .filter(entry -> entry.value() != null)
                                        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value)));
                    }
                });
        return settings;
    }

    /** Where a {@code read_committed} reader of each partition would stop. */
    public static Map<TopicPartition, Long> ends(Admin admin, Collection<TopicPartition> partitions) {
        return offsets(admin, partitions, OffsetSpec.latest());
    }

    public static Map<TopicPartition, Long> beginnings(Admin admin, Collection<TopicPartition> partitions) {
        return offsets(admin, partitions, OffsetSpec.earliest());
    }

    /** Where a new group would begin. */
    public static Map<TopicPartition, Long> starts(Admin admin, Collection<TopicPartition> partitions, Start start) {
        if (start.equals(Start.EARLIEST)) {
            return beginnings(admin, partitions);
        }
        Map<TopicPartition, Long> starts = new HashMap<>(ends(admin, partitions));
        if (!start.equals(Start.LATEST)) {
            offsets(admin, partitions, OffsetSpec.forTimestamp(start.instant().toEpochMilli()))
                    .forEach((partition, offset) -> {
                        if (offset >= 0) {
                            starts.put(partition, offset);
                        }
                    });
        }
        return starts;
    }

    static Map<TopicPartition, Long> offsets(Admin admin, Collection<TopicPartition> partitions, OffsetSpec spec) {
        if (partitions.isEmpty()) {
            return Map.of();
        }
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        partitions.forEach(partition -> request.put(partition, spec));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        get(admin.listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(READ_TIMEOUT_MS))
                        .all())
                .forEach((partition, info) -> offsets.put(partition, info.offset()));
        return offsets;
    }

    public static Map<TopicPartition, OffsetAndMetadata> committed(Admin admin, String group) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        try {
            offsets.putAll(get(admin.listConsumerGroupOffsets(
                            group, new ListConsumerGroupOffsetsOptions().timeoutMs(READ_TIMEOUT_MS))
                    .partitionsToOffsetAndMetadata()));
        } catch (GroupIdNotFoundException newGroup) {
            return offsets;
        }
        offsets.values().removeIf(Objects::isNull);
        return offsets;
    }

    /** Creates topics with the cluster's own replication; returns why each one that is still missing was refused. */
    public static Map<String, KafkaException> create(Admin admin, Collection<NewTopic> topics) {
        Map<String, KafkaException> refused = new HashMap<>();
        admin.createTopics(topics, new CreateTopicsOptions().timeoutMs(WRITE_TIMEOUT_MS))
                .values()
                .forEach((name, future) -> {
                    KafkaException error = failureOf(future);
                    if (error != null && !(error instanceof TopicExistsException)) {
                        refused.put(name, error);
                    }
                });
        return refused;
    }

    public static NewTopic newTopic(String name, int partitions, Map<String, String> settings) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
    }

    static @Nullable KafkaException failureOf(KafkaFuture<?> future) {
        try {
            get(future);
            return null;
        } catch (KafkaException e) {
            return e;
        }
    }

    private static <T> @Nullable T orNull(KafkaFuture<T> future) {
        return failureOf(future) == null ? get(future) : null;
    }
}
