package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The routes that copy from one cluster to another, as their groups' offsets show them. So a move needs no route to be
 * declared where it is begun.
 *
 * @param offsets by group
 * @param running the groups that have members
 */
record RouteGroups(Map<String, Map<TopicPartition, OffsetAndMetadata>> offsets, Set<String> running) {

    private static final OffsetNote.Pairing ELSEWHERE = new OffsetNote.Pairing(false, 0, 0);

    static RouteGroups find(Cluster source, Cluster target) {
        return in(GroupSurvey.of(source, group -> true), target);
    }

    static RouteGroups in(GroupSurvey onSource, Cluster target) {
        RouteGroups routes = new RouteGroups(new TreeMap<>(), new HashSet<>());
        for (GroupSurvey.Group group : onSource.groups()) {
            Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(group.offsets());
            offsets.values().removeIf(offset -> {
                OffsetNote note = OffsetNote.parse(offset.metadata());
                return note.target() == null || !TargetCluster.mayAdopt(TargetCluster.of(target), note);
            });
            if (!offsets.isEmpty()) {
                routes.offsets.put(group.id(), offsets);
                routes.running.addAll(group.live() ? Set.of(group.id()) : Set.of());
            }
        }
        return routes;
    }

    /** What a group's route says of itself in one topic; empty where an earlier release has committed. */
    Optional<OffsetNote.Traits> traitsOf(String group, String topic) {
        List<OffsetNote> notes = offsets.getOrDefault(group, Map.of()).entrySet().stream()
                .filter(offset -> offset.getKey().topic().equals(topic))
                .map(offset -> OffsetNote.parse(offset.getValue().metadata()))
                .toList();
        return notes.stream().anyMatch(note -> note.traits() == null)
                ? Optional.empty()
                : notes.stream()
                        .flatMap(note -> Stream.ofNullable(note.traits()))
                        .reduce((one, other) -> new OffsetNote.Traits(
                                one.plain() && other.plain(), one.translates() && other.translates()));
    }

    /** The running ones that copy a topic under its own name. */
    List<String> copying(String topic) {
        return offsets.entrySet().stream()
                .filter(group -> running.contains(group.getKey())
                        && group.getValue().entrySet().stream()
                                .anyMatch(offset -> offset.getKey().topic().equals(topic)
                                        && OffsetNote.parse(offset.getValue().metadata())
                                                .pairings()
                                                .getOrDefault(topic, ELSEWHERE)
                                                .samePartitions()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
