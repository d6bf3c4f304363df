package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.internal.topic.PartitionReader;
import java.util.List;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * In a failback the target holds the originals. A group has read one if its copy, made by the route the other way, lies
 * before the group's position on the source. This finds those copies for one target partition. Ask in its order.
 */
final class CopiesBack {

    /** One of the target's own records. */
    record Original(TopicPair back, int partition, long offset) {}

    private final TopicPair back;
    private final BoundedCache<Original, Long> searchedUpTo;

    private final TopicPartition partition;

    private final long position;

    private final PartitionReader sourceReader;

    private final AdminCalls sourceAdmin;

    private PartitionReader.@Nullable Cursor behind;

    private @Nullable Long firstAhead;
    private long end;

    /**
     * @param position the group's in the source partition of this number
     * @param searchedUpTo the source offsets below which an original has no copy, kept for all groups and rounds
     */
    CopiesBack(
            TopicPair pair,
            int partition,
            long position,
            PartitionReader sourceReader,
            AdminCalls sourceAdmin,
            BoundedCache<Original, Long> searchedUpTo) {
        this.searchedUpTo = searchedUpTo;
        this.back = pair.reversed();
        this.partition = new TopicPartition(pair.source().name(), partition);
        this.position = position;
        this.sourceReader = sourceReader;
        this.sourceAdmin = sourceAdmin;
    }

    /** The source offset at which the group read a copy of the record; -1 if it did not. */
    long readAt(ConsumerRecord<byte[], byte[]> original) {
        Original key = new Original(back, original.partition(), original.offset());
        boolean first = behind == null;
        if (behind == null) {
            // A copy keeps its timestamp, so none of this record lies before the first that is as late.
            long from = sourceAdmin
                    .offsets(List.of(partition), OffsetSpec.forTimestamp(Math.max(0, original.timestamp())))
                    .get(partition);
            end = Math.min(position, end());
            behind = sourceReader.cursor(
                    partition, from < 0 ? end : Math.max(from, searchedUpTo.get(key, () -> 0L)), end);
        }
        for (ConsumerRecord<byte[], byte[]> record = behind.peek(); record != null; record = behind.peek()) {
            Provenance copy = back.copyOf(record);
            if (copy != null
                    && copy.partition() == original.partition()
                    && !copy.replayed()
                    && copy.offset() >= original.offset()) {
                return copy.offset() == original.offset() && original.offset() < firstAhead() ? record.offset() : -1;
            }
            behind.next();
        }
        if (first) {
            searchedUpTo.put(key, Math.max(end, searchedUpTo.get(key, () -> 0L)));
        }
        return -1;
    }

    /**
     * The lowest original that has a copy still ahead of the group. A position may have been placed at the
     * repeat of a record, and its first copy then lies behind the group unread.
     */
    private long firstAhead() {
        if (firstAhead == null) {
            long lowest = Long.MAX_VALUE;
            PartitionReader.Cursor ahead = sourceReader.cursor(partition, position, end());
            int left = PositionWalk.LOOK_AHEAD;
            long bytes = 0;
            for (ConsumerRecord<byte[], byte[]> record = ahead.next();
                    record != null && left-- > 0 && bytes < PositionWalk.LOOK_AHEAD_BYTES;
                    record = ahead.next()) {
                bytes += PartitionReader.weightOf(record);
                Provenance copy = back.copyOf(record);
                if (copy != null && copy.partition() == partition.partition()) {
                    lowest = Math.min(lowest, copy.offset());
                }
            }
            firstAhead = lowest;
        }
        return firstAhead;
    }

    private long end() {
        return sourceAdmin.stableEnds(List.of(partition)).get(partition);
    }
}
