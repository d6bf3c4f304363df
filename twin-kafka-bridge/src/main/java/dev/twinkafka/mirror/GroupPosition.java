package dev.twinkafka.mirror;

import org.jspecify.annotations.Nullable;

/**
 * Where a synced consumer group stands in one partition number, on both clusters.
 *
 * @param sourceOffset null if the group has none for that partition
 * @param targetOffset null if the group has none for that partition
 * @param note why the target's position is not moved further, if something holds it
 * @param ready whether the group can move to the target now; the same for all of its partitions
 * @param reason why it is not ready
 */
public record GroupPosition(
        String group,
        String topic,
        String targetTopic,
        int partition,
        @Nullable Long sourceOffset,
        @Nullable Long targetOffset,
        @Nullable String note,
        boolean ready,
        @Nullable String reason) {

    public GroupPosition notReadyBecause(@Nullable String why) {
        return new GroupPosition(
                group, topic, targetTopic, partition, sourceOffset, targetOffset, note, why == null, why);
    }
}
