package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.route.MirrorMakerStart;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What MirrorMaker 2 has stored on its target for one source: the last offset that it copied in each partition. */
public final class MirrorMakerOffsets {

    /** @param time when it was stored */
    private record Stored(long offset, long time) {}

    private final String topic;
    private final boolean exists;
    private final @Nullable String alias;
    private final @Nullable String connector;

    /** All that the topic has offsets of, whether or not they count. */
    private final Set<String> aliases = new TreeSet<>();

    private final Set<String> connectors = new TreeSet<>();
    private final Set<String> copiedTopics = new HashSet<>();
    private final Map<TopicPartition, Map<String, Stored>> byConnector = new HashMap<>();

    /**
     * @param alias null for any, as is the connector
     * @throws KafkaException unless all of them could be read
     */
    MirrorMakerOffsets(
            Cluster cluster, String topic, @Nullable String alias, @Nullable String connector, Route.Limits limits) {
        AdminCalls admin = cluster.readingAdmin();
        TopicInfo found = admin.describe(List.of(topic)).all().get(topic);
        this.topic = topic;
        this.exists = found != null;
        this.alias = alias;
        this.connector = connector;
        if (found != null) {
            new CompactedLog(cluster, topic, "twin-kafka-mm2-offsets")
                    .read(
                            settledEnds(admin, found.partitions(List.of())),
                            IsolationLevel.READ_COMMITTED,
                            limits,
                            this::apply);
        }
    }

    static String defaultTopic(String sourceAlias) {
        return "mm2-offsets." + sourceAlias + ".internal";
    }

    /** Those that a route with {@code start: mirror-maker} begins at. */
    public static MirrorMakerOffsets read(Route route, Cluster source, Cluster target) {
        MirrorMakerStart start = requireNonNull(route.source().start().mirrorMaker());
        Function<String, MirrorMakerOffsets> in = topic -> new MirrorMakerOffsets(
                target, topic, requireNonNullElse(start.alias(), source.alias()), start.connector(), route.limits());
        if (start.topic() != null || !start.inConnect()) {
            return in.apply(requireNonNullElse(start.topic(), defaultTopic(source.alias())));
        }
        // A connector that has moved between Connect clusters has left offsets in each.
        return ConnectTopics.OFFSETS.on(target, route.limits()).stream()
                .map(in)
                .filter(offsets ->
                        !offsets.connectorsOf(route.source().topics()::includes).isEmpty())
                .max(Comparator.comparingLong(offsets -> offsets.lastStoredAt().orElse(0)))
                .orElseGet(() -> in.apply("connect-offsets"));
    }

    /** @throws KafkaException while a transaction is open, as a killed exactly-once MirrorMaker leaves one */
    static Map<TopicPartition, Long> settledEnds(AdminCalls admin, List<TopicPartition> partitions) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.ends(partitions).all().forEach((partition, end) -> ends.put(partition, end.offset()));
        admin.producers().openTransactions(ends).values().stream().findFirst().ifPresent(open -> {
            throw new KafkaException(open);
        });
        return ends;
    }

    /** Kafka Connect's layout. The topic may also hold other connectors' offsets, in shapes of their own. */
    private void apply(ConsumerRecord<byte[], byte[]> record) {
        JsonNode key = json(record.key());
        JsonNode place = key.path(1);
        if (!key.path(0).isString()
                || !place.path("cluster").isString()
                || !place.path("topic").isString()
                || !place.path("partition").isInt()) {
            return;
        }
        aliases.add(place.path("cluster").asString());
        if (alias != null && !alias.equals(place.path("cluster").asString())) {
            return;
        }
        String writer = key.path(0).asString();
        connectors.add(writer);
        copiedTopics.add(place.path("topic").asString());
        if (connector != null && !connector.equals(writer)) {
            return;
        }
        TopicPartition partition = new TopicPartition(
                place.path("topic").asString(), place.path("partition").asInt());
        Map<String, Stored> offsets = byConnector.computeIfAbsent(partition, first -> new HashMap<>());
        JsonNode offset = json(record.value()).path("offset");
        if (record.value() == null) {
            offsets.remove(writer);
        } else if (offset.isInt() || offset.isLong()) {
            offsets.put(writer, new Stored(offset.asLong(), record.timestamp()));
        } else {
            throw new KafkaException("The topic " + topic + " holds an offset for "
                    + Printable.quoted(partition.toString()) + " that is not a number");
        }
    }

    static JsonNode json(byte @Nullable [] bytes) {
        try {
            JsonNode node = JsonMapper.shared().readTree(bytes == null ? new byte[0] : bytes);
            return node.has("payload") ? node.path("payload") : node;
        } catch (JacksonException notJson) {
            return JsonMapper.shared().missingNode();
        }
    }

    public String topic() {
        return topic;
    }

    public boolean exists() {
        return exists;
    }

    /** Where connectors disagree, the lowest. */
    public Map<TopicPartition, Long> lastCopied() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        byConnector.forEach((partition, stored) ->
                stored.values().forEach(each -> offsets.merge(partition, each.offset(), Math::min)));
        return offsets;
    }

    /** Each connector's offset. Kafka Connect keeps those of a deleted one. */
    Map<String, Long> of(TopicPartition partition) {
        Map<String, Long> offsets = new TreeMap<>();
        byConnector.getOrDefault(partition, Map.of()).forEach((name, stored) -> offsets.put(name, stored.offset()));
        return offsets;
    }

    /** The last time at which MirrorMaker is known to have been copying. */
    OptionalLong lastStoredAt() {
        return byConnector.values().stream()
                .flatMap(stored -> stored.values().stream())
                .mapToLong(Stored::time)
                .max();
    }

    Set<String> aliases() {
        return aliases;
    }

    Set<String> connectors() {
        return connectors;
    }

    /** Those that count and have copied any of these topics. */
    Set<String> connectorsOf(Predicate<String> topics) {
        return byConnector.entrySet().stream()
                .filter(entry -> topics.test(entry.getKey().topic()))
                .flatMap(entry -> entry.getValue().keySet().stream())
                .collect(Collectors.toSet());
    }

    /** Whether any connector has copied it, whether or not its offsets count. */
    boolean mentions(String sourceTopic) {
        return copiedTopics.contains(sourceTopic);
    }
}
