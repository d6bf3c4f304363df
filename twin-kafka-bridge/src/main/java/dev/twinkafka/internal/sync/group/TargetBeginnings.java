package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.internal.topic.LoopGuard;
import java.time.Duration;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds records that a group has yet to read and that the target does not begin with: they came before the route's
 * start, or the target has lost them. Both partitions must hold the same records.
 */
final class TargetBeginnings {

    private record Beginning(TopicPair pair, int partition, long offset) {}

    private record Stretch(TopicInfo topic, int partition, long from, long to) {}

    private final PartitionReader sourceReader;
    private final PartitionReader targetReader;
    /** The source offset of a target partition's first record; 0 if that is no copy. */
    private final BoundedCache<Beginning, Long> firstCopies = new BoundedCache<>(50_000, Duration.ofMinutes(1));

    private final BoundedCache<Stretch, Boolean> holdsRecords = new BoundedCache<>(50_000, Duration.ofMinutes(1));

    TargetBeginnings(PartitionReader sourceReader, PartitionReader targetReader) {
        this.sourceReader = sourceReader;
        this.targetReader = targetReader;
    }

    /**
     * Why a group that stands at the target's beginning would skip records; null if it would not.
     *
     * @param copiedUpTo the route's offset in the source partition
     */
    @Nullable
    String skipped(
            TopicPair pair,
            TopicPartition partition,
            TargetLogs.Bounds bounds,
            long groupOffset,
            long copiedUpTo,
            LoopGuard guard) {
        if (groupOffset >= copiedUpTo) {
            return null;
        }
        long first = bounds.beginning() == bounds.highWatermark().offset()
                ? copiedUpTo
                : firstCopies.get(new Beginning(pair, partition.partition(), bounds.beginning()), () -> {
                    ConsumerRecord<byte[], byte[]> record = targetReader
                            .cursor(partition, bounds.beginning(), bounds.end())
                            .next();
                    Provenance copy = record == null ? null : pair.copyOf(record);
                    return copy == null || copy.replayed() || copy.partition() != partition.partition()
                            ? 0
                            : copy.offset();
                });
        TopicPartition source = new TopicPartition(pair.source().name(), partition.partition());
        // The offsets in between may be only transaction markers, or have expired on the source too.
        boolean skips = groupOffset < first
                && holdsRecords.get(
                        new Stretch(pair.source(), source.partition(), groupOffset, first),
                        () -> holdsOwnRecord(sourceReader.cursor(source, groupOffset, first), guard));
        return skips
                ? "It has yet to read " + source + " from offset " + groupOffset
                        + ", and the target has nothing before offset " + first + ". Let it read that far on the source"
                : null;
    }

    /** A record that is out of hops reaches the target by another route, and so in another place. */
    private static boolean holdsOwnRecord(PartitionReader.Cursor stretch, LoopGuard guard) {
        return stretch.stream().anyMatch(record -> !guard.outOfHops(guard.history(record)));
    }
}
