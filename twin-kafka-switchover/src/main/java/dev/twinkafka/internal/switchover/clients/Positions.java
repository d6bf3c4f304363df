package dev.twinkafka.internal.switchover.clients;

import dev.twinkafka.internal.place.SyncMark;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Commits where a consumer would go on, which is after all that its listener has processed, filtered out or given up on. */
final class Positions {

    static final Duration TIMEOUT = Duration.ofSeconds(5);

    private Positions() {}

    /**
     * Only for a listener with no record in hand.
     *
     * @param keptBack the offsets from which the container has records that it has yet to deliver
     * @param when says from a partition's present offset, or -1, whether to commit it
     * @return the partitions that it said so of
     */
    static Set<TopicPartition> commit(
            Consumer<Object, Object> consumer,
            ListenerLoop loop,
            Map<TopicPartition, Long> keptBack,
            BiPredicate<TopicPartition, Long> when) {
        Set<TopicPartition> assigned = new HashSet<>(consumer.assignment());
        Map<TopicPartition, OffsetAndMetadata> committed =
                assigned.isEmpty() ? Map.of() : consumer.committed(assigned, TIMEOUT);
        assigned.removeIf(partition -> !when.test(partition, offsetOf(committed.get(partition))));
        Map<TopicPartition, OffsetAndMetadata> changed = new HashMap<>();
        for (TopicPartition partition : assigned) {
            OffsetAndMetadata before = committed.get(partition);
            long next =
                    Math.min(consumer.position(partition, TIMEOUT), keptBack.getOrDefault(partition, Long.MAX_VALUE));
            // Lower too: a listener that has sought back, as for a retry, has yet to process what follows.
            if (next != offsetOf(before)) {
                changed.put(
                        partition,
                        loop.container()
                                .ownCommit(next)
                                .orElseGet(() -> new OffsetAndMetadata(next, SyncMark.ownMetadataOf(before))));
            }
        }
        if (!changed.isEmpty()) {
            consumer.commitSync(changed, TIMEOUT);
        }
        return assigned;
    }

    private static long offsetOf(@Nullable OffsetAndMetadata commit) {
        return commit == null ? -1 : commit.offset();
    }
}
