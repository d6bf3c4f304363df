package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One group's offsets in one source topic. It does no I/O.
 *
 * @param offsets by partition, without those that came from the target: a position never goes back where it came from
 * @param origins the clusters that each of them came through
 * @param metadata the application's own, where it gave any
 * @param fingerprint changes with the offsets and that metadata
 */
record SourceCommit(
        String group,
        TopicInfo topic,
        Map<Integer, Long> offsets,
        Map<Integer, List<Long>> origins,
        Map<Integer, String> metadata,
        int fingerprint) {

    /** @param committed the group's offsets in this topic */
    static SourceCommit of(
            String group, TopicInfo topic, Map<Integer, OffsetAndMetadata> committed, long targetCluster) {
        Map<Integer, Long> offsets = new TreeMap<>();
        Map<Integer, List<Long>> origins = new HashMap<>();
        Map<Integer, String> metadata = new TreeMap<>();
        committed.forEach((partition, position) -> {
            SyncMark mark = SyncMark.of(position);
            if (mark == null || !mark.origins().contains(targetCluster)) {
                offsets.put(partition, position.offset());
                origins.put(partition, mark == null ? List.of() : mark.origins());
                metadata.put(partition, SyncMark.ownMetadataOf(position));
            }
        });
        metadata.values().removeIf(String::isEmpty);
        return new SourceCommit(group, topic, offsets, origins, metadata, (int)
                TopicLocation.hash(group + " " + offsets + (metadata.isEmpty() ? "" : metadata)));
    }

    boolean hasRead(int partition, long offset) {
        Long position = offsets.get(partition);
        return position != null && offset < position;
    }

    /** Whether a position with these records behind it would skip some that the group has not read. */
    boolean isBehind(Map<Integer, Long> passed) {
        return passed.entrySet().stream()
                .anyMatch(each -> each.getValue() > offsets.getOrDefault(each.getKey(), Long.MAX_VALUE));
    }

    /** The mark for a position in one target partition. */
    SyncMark markFor(int targetPartition, Map<Integer, Long> passed, long sourceCluster) {
        Stream<Long> earlier = (passed.isEmpty() ? Set.of(targetPartition) : passed.keySet())
                .stream()
                        .flatMap(partition -> origins.getOrDefault(partition, List.of()).stream())
                        .filter(cluster -> cluster != sourceCluster)
                        .distinct();
        return new SyncMark(
                topic.shortId(),
                Stream.concat(earlier, Stream.of(sourceCluster)).toList(),
                passed);
    }

    /**
     * Why the group has read records that the route has not delivered; null if it has not.
     *
     * @param copiedUpTo the route's own offsets
     * @param pinned the partitions that the route is pinned to; empty for all
     */
    @Nullable
    String uncopied(Map<TopicPartition, OffsetAndMetadata> copiedUpTo, List<Integer> pinned) {
        for (TopicPartition partition : topic.partitions(pinned)) {
            long copied = OffsetNote.copiedUpTo(copiedUpTo.get(partition), topic);
            if (hasRead(partition.partition(), copied)) {
                return "It has read " + partition + " up to offset " + offsets.get(partition.partition())
                        + ", and the copy has only reached " + copied + ". Wait for the route";
            }
        }
        return null;
    }
}
