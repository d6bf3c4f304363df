package dev.twinkafka.mirror;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Says of each record in one target partition whether a group has read it on the source. Ask in the partition's order. */
final class ReadOnSource {

    /** Equal for repeats of one copy. The checksum covers its number among the results of one record. */
    private record Origin(int partition, long offset, int checksum) {}

    private final TopicPair pair;

    private final Map<TopicPartition, OffsetAndMetadata> committed;

    private final Supplier<PartitionReader> sourceReader;

    private final Admin sourceAdmin;

    private PartitionReader.@Nullable Cursor copiesBack;

    private @Nullable Long firstAhead;

    ReadOnSource(
            TopicPair pair,
            Map<TopicPartition, OffsetAndMetadata> committed,
            Supplier<PartitionReader> sourceReader,
            Admin sourceAdmin) {
        this.pair = pair;
        this.committed = committed;
        this.sourceReader = sourceReader;
        this.sourceAdmin = sourceAdmin;
    }

    /** Shows the record to the walk. Returns whether it is a copy from the source. */
    boolean show(ConsumerRecord<byte[], byte[]> record, @Nullable Provenance copy, PositionWalk walk) {
        if (copy == null) {
            walk.see(record.offset(), record.offset(), !walk.stopped() && readAsCopy(record));
            return false;
        }
        OffsetAndMetadata position =
                committed.get(new TopicPartition(pair.source().name(), copy.partition()));
        boolean read = position != null && copy.offset() < position.offset();
        walk.see(
                record.offset(),
                copy.isNumbered()
                        ? new Origin(copy.partition(), copy.offset(), copy.storedChecksum())
                        : record.offset(),
                read);
        return true;
    }

    /**
     * In a failback the target holds the originals. The group has read one if its copy, made by the route
     * the other way, lies before the group's position on the source.
     */
    private boolean readAsCopy(ConsumerRecord<byte[], byte[]> original) {
        TopicPartition partition = new TopicPartition(pair.source().name(), original.partition());
        OffsetAndMetadata position = committed.get(partition);
        if (position == null) {
            return false;
        }
        if (copiesBack == null) {
            // A copy keeps its timestamp, so none of this record lies before the first that is as late.
            long from = requireNonNull(AdminCalls.offsets(
                            sourceAdmin, List.of(partition), OffsetSpec.forTimestamp(Math.max(0, original.timestamp())))
                    .get(partition));
            long end = Math.min(
                    position.offset(),
                    requireNonNull(
                            AdminCalls.ends(sourceAdmin, List.of(partition)).get(partition)));
            copiesBack = sourceReader.get().cursor(partition, from < 0 ? end : from, end);
        }
        TopicPair back = pair.reversed();
        for (ConsumerRecord<byte[], byte[]> record = copiesBack.peek(); record != null; record = copiesBack.peek()) {
            Provenance copy = back.copyOf(record);
            if (copy != null
                    && copy.partition() == original.partition()
                    && !copy.replayed()
                    && copy.offset() >= original.offset()) {
                return copy.offset() == original.offset()
                        && original.offset() < firstAhead(partition, position.offset(), back);
            }
            copiesBack.next();
        }
        return false;
    }

    /**
     * The lowest original that has a copy still ahead of the group. A position may have been placed at the
     * repeat of a record, and its first copy then lies behind the group unread.
     */
    private long firstAhead(TopicPartition partition, long position, TopicPair back) {
        if (firstAhead == null) {
            long lowest = Long.MAX_VALUE;
            PartitionReader.Cursor ahead = sourceReader
                    .get()
                    .cursor(
                            partition,
                            position,
                            requireNonNull(AdminCalls.ends(sourceAdmin, List.of(partition))
                                    .get(partition)));
            int left = PositionWalk.LOOK_AHEAD;
            for (ConsumerRecord<byte[], byte[]> record = ahead.next();
                    record != null && left-- > 0;
                    record = ahead.next()) {
                Provenance copy = back.copyOf(record);
                if (copy != null && copy.partition() == partition.partition()) {
                    lowest = Math.min(lowest, copy.offset());
                }
            }
            firstAhead = lowest;
        }
        return firstAhead;
    }
}
