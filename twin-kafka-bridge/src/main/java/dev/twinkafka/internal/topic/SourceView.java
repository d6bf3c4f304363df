package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.route.TopicSelection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * What a route's selection came to on its source at one moment.
 *
 * @param excluded topics that fit the pattern and are left out
 * @param missing topics and pinned partitions that the route names and that do not exist
 * @param denied topics that the route names and may not see
 */
public record SourceView(Map<String, TopicInfo> topics, Set<String> excluded, Set<String> missing, Set<String> denied) {

    public static SourceView look(AdminCalls admin, Route.Source source) {
        TopicSelection selection = source.topics();
        Set<String> wanted = new TreeSet<>(selection.names());
        Set<String> excluded = new TreeSet<>();
        if (selection.isPattern()) {
            for (String topic : admin.topicNames()) {
                if (selection.matchesPattern(topic)) {
                    (selection.includes(topic) ? wanted : excluded).add(topic);
                }
            }
        }
        AdminCalls.Described described = admin.describe(wanted);
        Set<String> missing = new TreeSet<>(selection.names());
        missing.removeAll(described.found().keySet());
        missing.removeAll(described.denied());
        for (TopicInfo topic : described.found().values()) {
            source.partitions().stream()
                    .filter(pinned -> pinned >= topic.partitionCount())
                    .forEach(pinned -> missing.add(topic.name() + "-" + pinned));
        }
        return new SourceView(described.found(), excluded, missing, described.denied());
    }

    /** Where a new group would begin. */
    public static Map<TopicPartition, Long> starts(
            AdminCalls admin, Collection<TopicPartition> partitions, Start start) {
        if (start.fromBeginning()) {
            return admin.beginnings(partitions).all();
        }
        Map<TopicPartition, Long> starts = admin.stableEnds(partitions).all();
        if (!start.fromEnd()) {
            Map<TopicPartition, Long> found = admin.offsets(
                            partitions, OffsetSpec.forTimestamp(start.instant().toEpochMilli()))
                    .all();
            found.values().removeIf(offset -> offset < 0);
            starts.putAll(found);
        }
        return starts;
    }

    public List<TopicPartition> partitions(List<Integer> pinned) {
        return topics.values().stream()
                .flatMap(topic -> topic.partitions(pinned).stream())
                .toList();
    }
}
