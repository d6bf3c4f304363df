package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.support.Lazy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/**
 * The source's stable ends for one round of placing. Most rounds need none. One that does, as after a move, needs them
 * in most partitions, and the records around each group's commit too. So the first question asks for all.
 */
final class SourceEnds {

    private static final long BEFORE_COMMIT = 100;

    private final Cluster source;
    private final Supplier<Map<TopicPartition, Long>> all;

    /** @param commits in the order in which their partitions are placed */
    SourceEnds(Cluster source, PartitionReader reader, Map<TopicPartition, Long> commits) {
        this.source = source;
        this.all = new Lazy<>(() -> {
            Map<TopicPartition, Long> ends =
                    source.readingAdmin().stableEnds(commits.keySet()).found();
            Map<TopicPartition, Range> around = new LinkedHashMap<>();
            commits.forEach((partition, commit) -> around.put(
                    partition, new Range(Math.max(0, commit - BEFORE_COMMIT), ends.getOrDefault(partition, 0L))));
            reader.expect(around);
            return ends;
        });
    }

    /** One that did not answer with the others is asked again, and fails alone. */
    long of(TopicPartition partition) {
        Long end = all.get().get(partition);
        return end != null ? end : source.readingAdmin().stableEnd(partition);
    }
}
