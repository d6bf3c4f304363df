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
 */
public record Uses(
        Set<String> written, Map<String, Group> groups, boolean ownSchemaIds, Map<TopicPartition, Long> acknowledged) {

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

    public static final Uses NOTHING = new Uses(Set.of(), Map.of(), false, Map.of());

    public static final String KIND = "clients";

    static Optional<Uses> of(ControlRecord record) {
        return record.read((key, value) -> {
            Map<TopicPartition, Long> acknowledged = new HashMap<>();
            for (String each : split(value.get(2))) {
                String[] parts = each.split(":");
                acknowledged.put(new TopicPartition(parts[0], Integer.parseInt(parts[1])), Long.valueOf(parts[2]));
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
            return new Uses(split(value.get(0)), groups, Boolean.parseBoolean(value.get(1)), acknowledged);
        });
    }

    public ControlRecord toRecord(String name, String id) {
        List<Object> fields = new ArrayList<>(List.of(
                String.join(",", written),
                ownSchemaIds,
                acknowledged.entrySet().stream()
                        .map(end -> end.getKey().topic() + ":" + end.getKey().partition() + ":" + end.getValue())
                        .collect(Collectors.joining(","))));
        groups.forEach((group, its) -> fields.addAll(List.of(
                group,
                String.join(",", its.topics()),
                String.join("\n", its.members()),
                its.running(),
                its.fromBeginning())));
        return ControlRecord.of(KIND, List.of(name, id), fields);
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
        return union(written, read());
    }

    Uses withoutMembers() {
        Map<String, Group> idle = new TreeMap<>(groups);
        idle.replaceAll((id, group) -> new Group(group.topics(), Set.of(), false, group.fromBeginning()));
        return new Uses(written, idle, ownSchemaIds, acknowledged);
    }

    public Uses and(Uses other) {
        Map<String, Group> all = new TreeMap<>(groups);
        other.groups.forEach((id, group) -> all.merge(id, group, Group::and));
        Map<TopicPartition, Long> ends = new HashMap<>(acknowledged);
        other.acknowledged.forEach((partition, end) -> ends.merge(partition, end, Math::max));
        return new Uses(union(written, other.written), all, ownSchemaIds || other.ownSchemaIds, ends);
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        Set<String> all = new TreeSet<>(one);
        all.addAll(other);
        return all;
    }
}
