package dev.twinkafka.mirror;

import org.jspecify.annotations.Nullable;

/**
 * Where a synced consumer group stands in one partition number, on both clusters.
 *
 * @param sourceOffset null if the group has none for that partition
 * @param targetOffset null if the group has none for that partition
 * @param note why the target's position is not moved further, if something holds it
 */
public record GroupPosition(
        String group,
        String topic,
        String targetTopic,
        int partition,
        @Nullable Long sourceOffset,
        @Nullable Long targetOffset,
        @Nullable String note) {}
