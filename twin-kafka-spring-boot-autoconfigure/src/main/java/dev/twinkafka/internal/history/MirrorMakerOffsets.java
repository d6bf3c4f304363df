package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.OpenTransactions;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.PartitionReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ClassicGroupDescription;
import org.apache.kafka.clients.admin.DescribeClassicGroupsOptions;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What MirrorMaker 2 has stored on its target: for each source cluster's alias, the last offset that it copied.
 *
 * @param exists whether its offsets topic does
 */
public record MirrorMakerOffsets(String topic, boolean exists, Map<String, Map<TopicPartition, Long>> byAlias) {

    static String defaultTopic(String sourceAlias) {
        return "mm2-offsets." + sourceAlias + ".internal";
    }

    /** Those that a route with {@code start: mirror-maker} begins at. */
    public static MirrorMakerOffsets read(Route route, Cluster source, Cluster target) {
        String named = requireNonNullElse(route.source().start().offsetsTopic(), "");
        return read(target, named.isEmpty() ? defaultTopic(source.alias()) : named, route.limits());
    }

    /** @throws KafkaException unless all of them could be read */
    static MirrorMakerOffsets read(Cluster cluster, String topic, Route.Limits limits) {
        AdminCalls admin = cluster.readingAdmin();
        TopicInfo found = admin.describe(List.of(topic)).all().get(topic);
        MirrorMakerOffsets offsets = new MirrorMakerOffsets(topic, found != null, new TreeMap<>());
        if (found != null) {
            Map<TopicPartition, Long> ends = settledEnds(admin, found.partitions(List.of()));
            try (PartitionReader reader = new PartitionReader(
                    cluster, "twin-kafka-mm2-offsets-" + Uuid.randomUuid(), IsolationLevel.READ_COMMITTED, limits)) {
                ends.forEach((partition, end) -> reader.cursor(partition, 0, end).stream()
                        .forEach(record -> offsets.apply(record.key(), record.value())));
            }
        }
        return offsets;
    }

    /** @throws KafkaException while a transaction is open, as a killed exactly-once MirrorMaker leaves one */
    static Map<TopicPartition, Long> settledEnds(AdminCalls admin, List<TopicPartition> partitions) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.ends(partitions).all().forEach((partition, end) -> ends.put(partition, end.offset()));
        OpenTransactions.before(admin, ends).values().stream().findFirst().ifPresent(open -> {
            throw new KafkaException(open);
        });
        return ends;
    }

    /** Kafka Connect's layout. The topic may also hold other connectors' offsets, in shapes of their own. */
    void apply(byte @Nullable [] key, byte @Nullable [] value) {
        JsonNode place = json(key).path(1);
        if (!place.path("cluster").isString()
                || !place.path("topic").isString()
                || !place.path("partition").isInt()) {
            return;
        }
        Map<TopicPartition, Long> offsets =
                byAlias.computeIfAbsent(place.path("cluster").asString(), alias -> new HashMap<>());
        TopicPartition partition = new TopicPartition(
                place.path("topic").asString(), place.path("partition").asInt());
        JsonNode offset = json(value).path("offset");
        if (value == null) {
            offsets.remove(partition);
        } else if (offset.isInt() || offset.isLong()) {
            offsets.put(partition, offset.asLong());
        } else {
            throw new KafkaException("The topic " + topic + " holds an offset for "
                    + Printable.quoted(partition.toString()) + " that is not a number");
        }
    }

    private static JsonNode json(byte @Nullable [] bytes) {
        try {
            JsonNode node = JsonMapper.shared().readTree(bytes == null ? new byte[0] : bytes);
            return node.has("payload") ? node.path("payload") : node;
        } catch (JacksonException notJson) {
            return JsonMapper.shared().missingNode();
        }
    }

    public Map<TopicPartition, Long> of(String alias) {
        return byAlias.getOrDefault(alias, Map.of());
    }

    /** A warning if MirrorMaker's workers for this flow are still in their group, as far as the login may see. */
    public static Optional<String> stillRunning(Cluster source, Cluster target) {
        String group = source.alias() + "-mm2";
        KafkaFuture<Map<String, ClassicGroupDescription>> answer = target.readingAdmin()
                .client()
                .describeClassicGroups(
                        List.of(group), new DescribeClassicGroupsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                .all();
        return AdminCalls.failureOf(answer) != null
                        || AdminCalls.get(answer).values().stream()
                                .allMatch(found -> found.members().isEmpty())
                ? Optional.empty()
                : Optional.of(
                        "MirrorMaker 2 still seems to be running: its group " + group + " has members on the "
                                + target.alias()
                                + " cluster. Stop it, or both will copy each record. After a kill, its members stay for about 10 s");
    }
}
