package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * What an instance reads and writes.
 *
 * @param groups each listener's group, with its topics
 * @param staticMembers the values of {@code group.instance.id} in use, since such members do not leave their groups
 * @param consumers a token for each open consumer, which begins with its group's hash
 * @param ownSchemaIds whether it serializes with a registry, and the two clusters have different ones
 */
public record Uses(
        Set<String> written,
        Map<String, Set<String>> groups,
        Set<String> staticMembers,
        Set<String> consumers,
        boolean ownSchemaIds) {

    public static final Uses NOTHING = new Uses(Set.of(), Map.of(), Set.of(), Set.of(), false);

    static final String KIND = "uses";

    static Optional<Uses> of(ControlRecord record) {
        return record.read((key, value) -> {
            Map<String, Set<String>> groups = new TreeMap<>();
            for (int i = 4; i < value.size(); i += 2) {
                groups.put(value.get(i), split(value.get(i + 1)));
            }
            return new Uses(
                    split(value.get(0)),
                    groups,
                    split(value.get(1)),
                    split(value.get(3)),
                    Boolean.parseBoolean(value.get(2)));
        });
    }

    public ControlRecord toRecord(String name, String id) {
        List<Object> fields = new ArrayList<>(List.of(
                String.join(",", written), String.join(",", staticMembers), ownSchemaIds, String.join(",", consumers)));
        groups.forEach((group, topics) -> fields.addAll(List.of(group, String.join(",", topics))));
        return ControlRecord.of(KIND, List.of(name, id), fields);
    }

    private static Set<String> split(String names) {
        return Stream.of(names.split(","))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public static String consumerToken(String group) {
        return prefixOf(group) + Uuid.randomUuid();
    }

    public long consumersIn(String group) {
        return consumers.stream()
                .filter(token -> token.startsWith(prefixOf(group)))
                .count();
    }

    private static String prefixOf(String group) {
        return Long.toHexString(TopicLocation.hash(group)) + ":";
    }

    public Set<String> read() {
        return groups.values().stream().flatMap(Set::stream).collect(Collectors.toCollection(TreeSet::new));
    }

    public Set<String> topics() {
        return union(written, read());
    }

    public Uses and(Uses other) {
        Map<String, Set<String>> all = new TreeMap<>(groups);
        other.groups.forEach((group, topics) -> all.merge(group, topics, Uses::union));
        return new Uses(
                union(written, other.written),
                all,
                union(staticMembers, other.staticMembers),
                union(consumers, other.consumers),
                ownSchemaIds || other.ownSchemaIds);
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        Set<String> all = new TreeSet<>(one);
        all.addAll(other);
        return all;
    }
}
