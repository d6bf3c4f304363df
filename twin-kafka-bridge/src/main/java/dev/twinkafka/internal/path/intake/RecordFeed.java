package dev.twinkafka.internal.path.intake;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Which of the records that a worker reads are to be delivered. A route's are all of them; a replay's are not. */
public interface RecordFeed {

    RecordFeed ALL = new RecordFeed() {};

    /** The offset at which to stop reading. */
    default long limit(TopicPartition partition) {
        return Long.MAX_VALUE;
    }

    /**
     * Sees one poll's records of a lane before any is taken. It may hold the lane.
     *
     * @param readAt a {@link System#nanoTime} after the poll
     * @throws KafkaException if they must be read again later
     */
    default void prepare(Lane lane, List<ConsumerRecord<byte[], byte[]>> records, long readAt) {}

    /**
     * Whether the record's partition has forwarded copies, which only {@link #prepare} tells from new records.
     *
     * @throws KafkaException if that cannot be told for now
     */
    default boolean isAmongRuns(ConsumerRecord<byte[], byte[]> record, long readAt) {
        return false;
    }

    /** The worker that this feed was made for has ended. */
    default void release() {}

    /** Null for a record that is not this route's to deliver. */
    default @Nullable BufferedRecord bufferedOf(ConsumerRecord<byte[], byte[]> record, TopicInfo topic, long now) {
        return new BufferedRecord(record.offset(), record, topic, false, now);
    }

    /**
     * Whether a record that is addressed may go on now. This may leave out some or all of its outputs.
     *
     * @throws KafkaException if that cannot be found out for now
     */
    default boolean mayDeliver(Lane lane, BufferedRecord buffered) {
        return true;
    }
}
