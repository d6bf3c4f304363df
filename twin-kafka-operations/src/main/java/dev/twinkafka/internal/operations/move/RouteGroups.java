package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * The routes that copy from one cluster to another, as their groups' offsets show them. So a move needs no route to be
 * declared where it is begun.
 *
 * @param survey all groups on the source
 * @param offsets by group and topic
 * @param running the groups that have members
 */
record RouteGroups(
        GroupSurvey survey,
        Map<String, Map<String, Map<TopicPartition, OffsetAndMetadata>>> offsets,
        Set<String> running) {

    private static final OffsetNote.Pairing ELSEWHERE = new OffsetNote.Pairing(false, 0, 0);

    /** @throws KafkaException if a group does not answer, since that may be a route, or one that a move would leave without records */
    static RouteGroups find(Cluster source, Cluster target) {
        RouteGroups routes = new RouteGroups(GroupSurvey.of(source, group -> true), new TreeMap<>(), new HashSet<>());
        if (!routes.survey.unanswered().isEmpty()) {
            throw new KafkaException(routes.survey.unanswered().get(0));
        }
        for (GroupSurvey.Group group : routes.survey.groups()) {
            group.offsets().forEach((partition, offset) -> {
                OffsetNote note = OffsetNote.parse(offset.metadata());
                if (note.target() != null && TargetCluster.mayAdopt(TargetCluster.of(target), note)) {
                    routes.offsets
                            .computeIfAbsent(group.id(), id -> new HashMap<>())
                            .computeIfAbsent(partition.topic(), topic -> new HashMap<>())
                            .put(partition, offset);
                }
            });
            if (group.live() && routes.offsets.containsKey(group.id())) {
                routes.running.add(group.id());
            }
        }
        return routes;
    }

    /** As {@link #find}, for the checks of many names, which any thread may make. */
    static BiFunction<Cluster, Cluster, RouteGroups> foundOnce() {
        Map<List<ClusterName>, RouteGroups> found = new ConcurrentHashMap<>();
        return (source, target) ->
                found.computeIfAbsent(List.of(source.clusterName(), target.clusterName()), key -> find(source, target));
    }

    Map<TopicPartition, OffsetAndMetadata> offsetsOf(String group, String topic) {
        return offsets.getOrDefault(group, Map.of()).getOrDefault(topic, Map.of());
    }

    Stream<OffsetNote> notesOf(String group, String topic) {
        return offsetsOf(group, topic).values().stream().map(offset -> OffsetNote.parse(offset.metadata()));
    }

    /** What a group's route says of itself in one topic; empty where an earlier release has committed. */
    Optional<OffsetNote.Traits> traitsOf(String group, String topic) {
        List<OffsetNote> notes = notesOf(group, topic).toList();
        return notes.stream().anyMatch(note -> note.traits() == null)
                ? Optional.empty()
                : notes.stream()
                        .flatMap(note -> Stream.ofNullable(note.traits()))
                        .reduce((one, other) -> new OffsetNote.Traits(
                                one.plain() && other.plain(), one.translates() && other.translates()));
    }

    /** The running ones that copy a topic under its own name. */
    List<String> copying(String topic) {
        return offsets.keySet().stream()
                .filter(group -> running.contains(group)
                        && notesOf(group, topic)
                                .anyMatch(note -> note.pairings()
                                        .getOrDefault(topic, ELSEWHERE)
                                        .samePartitions()))
                .toList();
    }
}
