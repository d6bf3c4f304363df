package dev.twinkafka.internal.operations.move;

import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.topic.PartitionReader;
import dev.twinkafka.mirror.GroupPosition;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Looks for an at-least-once route's repeats ahead of a group on the target, which it would process twice. */
final class Repeats {

    /** A group that is further behind has most of its way still to go on the source. */
    private static final long MAX_OFFSETS = 200_000;

    private Repeats() {}

    /** The first such place, or null. */
    static @Nullable String ahead(PartitionReader reader, TopicPair pair, GroupPosition position, long end) {
        Long from = position.targetOffset();
        Long read = position.sourceOffset();
        if (from == null || read == null) {
            return null;
        }
        TopicPartition partition = new TopicPartition(position.targetTopic(), position.partition());
        PartitionReader.Cursor cursor = reader.cursor(partition, from, Math.min(end, from + MAX_OFFSETS));
        long highest = -1;
        for (ConsumerRecord<byte[], byte[]> record = cursor.next(); record != null; record = cursor.next()) {
            Provenance copy = pair.copyOf(record);
            if (copy != null && !copy.replayed()) {
                // A repeat of what the group has just read is passed when it is placed.
                if (copy.offset() <= highest && copy.offset() > read) {
                    return partition + "@" + record.offset();
                }
                highest = Math.max(highest, copy.offset());
            }
        }
        return null;
    }
}
