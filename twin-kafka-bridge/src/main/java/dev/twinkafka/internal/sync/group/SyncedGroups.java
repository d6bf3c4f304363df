package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.GroupCalls;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What both clusters say of the groups that a route syncs, from a few requests for all of them.
 *
 * @param groups those that read the route's topics
 * @param failures why a group that matches could not be asked about
 * @param listed every group on the source
 * @param listFailure why some may be missing from that
 */
public record SyncedGroups(
        List<Group> groups,
        Map<String, String> failures,
        Set<String> listed,
        @Nullable String listFailure) {

    /**
     * @param onSource by topic and partition
     * @param live whether it has members on the target
     * @param liveOnSource whether it is known to have members on the source
     */
    record Group(
            String id,
            Map<String, Map<Integer, OffsetAndMetadata>> onSource,
            Map<TopicPartition, OffsetAndMetadata> onTarget,
            boolean live,
            boolean liveOnSource) {}

    /** @throws KafkaException if a cluster does not answer at all */
    static SyncedGroups ask(Cluster source, Cluster target, Pattern wanted, Set<String> topics, DetachedMarks marks) {
        GroupCalls.Listing listing = source.readingAdmin().groups().list();
        Set<String> listed = new TreeSet<>(listing.ids());
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> onSource = source.readingAdmin()
                .groups()
                .committed(listed.stream().filter(wanted.asMatchPredicate()).toList());
        Map<String, String> failures = new TreeMap<>();
        onSource.failed().forEach((id, error) -> failures.put(id, source.describe(error)));
        onSource.found()
                .values()
                .removeIf(offsets -> isBridge(offsets)
                        || offsets.keySet().stream().noneMatch(partition -> topics.contains(partition.topic())));

        Set<String> ids = new TreeSet<>(onSource.found().keySet());
        Set<String> liveOnSource = listing.groups().stream()
                .filter(GroupCalls.Listed::live)
                .map(GroupCalls.Listed::id)
                .collect(Collectors.toSet());
        Answers<String, Collection<MemberDescription>> members =
                target.readingAdmin().groups().members(ids);
        Answers<String, Map<TopicPartition, OffsetAndMetadata>> onTarget =
                target.readingAdmin().groups().committed(ids);
        marks.attachOnSource(onSource.found());
        marks.attachOnTarget(onTarget.found());
        List<Group> groups = new ArrayList<>();
        for (String id : ids) {
            try {
                groups.add(new Group(
                        id,
                        byTopic(onSource.get(id)),
                        onTarget.get(id),
                        !members.get(id).isEmpty(),
                        liveOnSource.contains(id)));
            } catch (KafkaException e) {
                failures.put(id, target.describe(e));
            }
        }
        return new SyncedGroups(
                groups,
                failures,
                listed,
                listing.failures().stream().findFirst().map(source::describe).orElse(null));
    }

    boolean complete() {
        return failures.isEmpty() && listFailure == null;
    }

    /** A bridge's own position must never become that of a bridge the other way. */
    public static boolean isBridge(Map<TopicPartition, OffsetAndMetadata> offsets) {
        return offsets.values().stream().anyMatch(offset -> OffsetNote.parse(offset.metadata()) != OffsetNote.NONE);
    }

    private static Map<String, Map<Integer, OffsetAndMetadata>> byTopic(
            Map<TopicPartition, OffsetAndMetadata> offsets) {
        Map<String, Map<Integer, OffsetAndMetadata>> byTopic = new TreeMap<>();
        offsets.forEach((partition, offset) -> byTopic.computeIfAbsent(partition.topic(), topic -> new TreeMap<>())
                .put(partition.partition(), offset));
        return byTopic;
    }
}
