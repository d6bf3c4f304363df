package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * What an instance reads and writes.
 *
 * @param groups of its listeners, whether or not they run
 * @param ownSchemaIds whether it serializes with a registry, and the two clusters have different ones
 * @param acknowledged the offset after its last record in each partition, where that may be past the high watermark
 * @param state the topics that hold what a Kafka Streams application knows
 * @param samples of the partitions that it writes, taken in the check of a move
 */
public record Uses(
        Set<String> written,
        Map<String, Group> groups,
        boolean ownSchemaIds,
        Map<TopicPartition, Long> acknowledged,
        Map<TopicPartition, Sample> samples,
        Map<String, State> state) {

    /**
     * @param members the member id of each consumer that subscribes, or a stand-in until it has one
     * @param fromBeginning whether it reads a partition without an offset from the beginning
     */
    public record Group(Set<String> topics, Set<String> members, boolean running, boolean fromBeginning) {

        public Group and(Group other) {
            return new Group(
                    union(topics, other.topics),
                    union(members, other.members),
                    running || other.running,
                    fromBeginning || other.fromBeginning);
        }
    }

    /** What a topic is to a Kafka Streams application. */
    public enum State {
        CHANGELOG,
        REPARTITION,
        /** An input that is also its store's changelog, and so is restored up to the group's offset. */
        TABLE,
        GLOBAL_TABLE
    }

    public static final Uses NOTHING = of(Set.of(), Map.of(), Map.of());

    public static final String KIND = "clients";

    public static Uses of(Set<String> written, Map<String, Group> groups, Map<String, State> state) {
        return new Uses(written, groups, false, Map.of(), Map.of(), state);
    }

    static Optional<Uses> of(ControlRecord record) {
        return record.read((key, value) -> {
            Map<TopicPartition, Long> acknowledged = new HashMap<>();
            Map<TopicPartition, Sample> samples = new HashMap<>();
            for (String each : split(value.get(2))) {
                List<String> parts = List.of(each.split(":"));
                TopicPartition partition = new TopicPartition(parts.get(0), Integer.parseInt(parts.get(1)));
                if (parts.size() > 3) {
                    samples.put(partition, Sample.parse(parts.subList(3, parts.size())));
                } else {
                    acknowledged.put(partition, Long.valueOf(parts.get(2)));
                }
            }
            Map<String, Group> groups = new TreeMap<>();
            for (int i = 3; i < value.size(); i += 5) {
                groups.put(
                        value.get(i),
                        new Group(
                                split(value.get(i + 1)),
                                Set.copyOf(value.get(i + 2).lines().toList()),
                                Boolean.parseBoolean(value.get(i + 3)),
                                Boolean.parseBoolean(value.get(i + 4))));
            }
            List<String> traits = List.of(value.get(1).split(","));
            return new Uses(
                    split(value.get(0)),
                    groups,
                    Boolean.parseBoolean(traits.get(0)),
                    acknowledged,
                    samples,
                    traits.stream()
                            .skip(1)
                            .map(each -> each.split("="))
                            .collect(Collectors.toMap(
                                    each -> each[0],
                                    each -> State.valueOf(each[1]),
                                    (one, other) -> one,
                                    TreeMap::new)));
        });
    }

    public ControlRecord toRecord(String name, String id) {
        List<Object> fields = new ArrayList<>(List.of(
                String.join(",", written),
                ownSchemaIds + state.entrySet().stream().map(each -> "," + each).collect(Collectors.joining()),
                Stream.concat(
                                samples.entrySet().stream()
                                        .map(sample -> format(
                                                sample.getKey(),
                                                "0:" + sample.getValue().format())),
                                acknowledged.entrySet().stream().map(end -> format(end.getKey(), end.getValue())))
                        .collect(Collectors.joining(","))));
        groups.forEach((group, its) -> fields.addAll(List.of(
                group,
                String.join(",", its.topics()),
                String.join("\n", its.members()),
                its.running(),
                its.fromBeginning())));
        return ControlRecord.of(KIND, List.of(name, id), fields);
    }

    private static String format(TopicPartition partition, Object rest) {
        return partition.topic() + ":" + partition.partition() + ":" + rest;
    }

    private static Set<String> split(String names) {
        return Stream.of(names.split(","))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public Set<String> read() {
        return groups.values().stream()
                .flatMap(group -> group.topics().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public Set<String> topics() {
        return union(union(written, read()), state.keySet());
    }

    /** For one who has not asked all instances for theirs at one time. */
    public Uses withoutSamples() {
        return new Uses(written, groups, ownSchemaIds, acknowledged, Map.of(), state);
    }

    public Uses withoutMembers() {
        Map<String, Group> idle = new TreeMap<>(groups);
        idle.replaceAll((id, group) -> new Group(group.topics(), Set.of(), false, group.fromBeginning()));
        return new Uses(written, idle, ownSchemaIds, acknowledged, Map.of(), state);
    }

    public Uses and(Uses other) {
        Map<String, Group> all = new TreeMap<>(groups);
        other.groups.forEach((id, group) -> all.merge(id, group, Group::and));
        Map<TopicPartition, Long> ends = new HashMap<>(acknowledged);
        other.acknowledged.forEach((partition, end) -> ends.merge(partition, end, Math::max));
        Map<TopicPartition, Sample> sampled = new HashMap<>(samples);
        other.samples.forEach((partition, sample) -> sampled.merge(partition, sample, Sample::and));
        Map<String, State> allState = new TreeMap<>(state);
        allState.putAll(other.state);
        return new Uses(
                union(written, other.written), all, ownSchemaIds || other.ownSchemaIds, ends, sampled, allState);
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        Set<String> all = new TreeSet<>(one);
        all.addAll(other);
        return all;
    }
}
