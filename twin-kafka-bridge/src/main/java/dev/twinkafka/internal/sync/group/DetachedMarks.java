package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.control.ControlRecord;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.place.SyncMark;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps the marks of positions whose metadata is the application's own, in the control topic of the cluster that they were
 * written to. The rest of group sync sees such a position with its mark in front of that metadata.
 */
public final class DetachedMarks {

    private static final String KIND = "synced";

    private final ControlTopic onSource;

    private final ControlTopic onTarget;

    /** No position goes back to a group that has members, so a mark can wait until the group stops. */
    private final Map<List<String>, ControlRecord> unwritten = new HashMap<>();

    DetachedMarks(ControlTopic onSource, ControlTopic onTarget) {
        this.onSource = onSource;
        this.onTarget = onTarget;
    }

    void attachOnSource(Map<String, Map<TopicPartition, OffsetAndMetadata>> groups) {
        attach(groups, onSource, List.of());
    }

    void attachOnTarget(Map<String, Map<TopicPartition, OffsetAndMetadata>> groups) {
        attach(groups, onTarget, unwritten.values());
    }

    /** Puts its mark in front of each position that has one in the topic, or among the later entries. */
    public static void attach(
            Map<String, Map<TopicPartition, OffsetAndMetadata>> groups,
            ControlTopic topic,
            Collection<ControlRecord> later) {
        if (groups.values().stream()
                .flatMap(offsets -> offsets.values().stream())
                .allMatch(DetachedMarks::needsNone)) {
            return;
        }
        topic.refresh();
        Map<List<String>, String> marks = new HashMap<>();
        Stream.concat(topic.entries(KIND).stream(), later.stream())
                .forEach(entry ->
                        entry.read((key, value) -> value.get(0)).ifPresent(mark -> marks.put(entry.key(), mark)));
        groups.forEach((group, offsets) -> offsets.replaceAll((partition, position) -> {
            String mark = marks.get(keyOf(group, partition));
            return mark == null || needsNone(position) ? position : SyncMark.inFrontOf(mark, position);
        }));
    }

    private static boolean needsNone(OffsetAndMetadata position) {
        return SyncMark.ownMetadataOf(position).isEmpty();
    }

    private static List<String> keyOf(String group, TopicPartition partition) {
        return List.of(group, partition.topic(), Integer.toString(partition.partition()));
    }

    /** Returns the positions as they are to be committed. */
    Map<TopicPartition, OffsetAndMetadata> detach(String group, Map<TopicPartition, OffsetAndMetadata> marked) {
        Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>(marked);
        positions.replaceAll((partition, position) -> {
            if (needsNone(position)) {
                return position;
            }
            List<String> key = keyOf(group, partition);
            unwritten.put(key, ControlRecord.of(KIND, key, List.of(SyncMark.textOf(position))));
            return LogPosition.of(position).withNote(SyncMark.ownMetadataOf(position));
        });
        return positions;
    }

    /** @throws org.apache.kafka.common.KafkaException if they could not be written, in which case they are kept */
    void store(Predicate<String> ofGroup) {
        List<ControlRecord> due = unwritten.values().stream()
                .filter(entry -> ofGroup.test(entry.key().get(0)))
                .toList();
        onTarget.write(due);
        due.forEach(entry -> unwritten.remove(entry.key()));
    }
}
