package dev.twinkafka.bridge;

import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.route.OnGap;
import dev.twinkafka.route.Start;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What a worker reads: a route's source, or its dead letters in a replay. */
interface Feed {

    String group();

    /** The topics that exist now; null until the source has answered. */
    @Nullable
    SourceView view();

    /** Whether a worker may be in the group: the view is known, and the group's offsets are this route's to move. */
    boolean mayRead();

    /** What to store beside a lane's offset. */
    OffsetNote noteFor(TopicPartition partition, OffsetNote usual);

    /**
     * Whether a transfer that is addressed may go on now. This may leave out some or all of its outputs.
     *
     * @throws KafkaException if that cannot be found out for now
     */
    boolean clears(Lane lane, Transfer transfer);

    /** The partitions that existed when the feed was first looked at, to which {@link #startOfNewGroup} applies. */
    List<TopicPartition> firstPartitions();

    List<Integer> pinned();

    Start startOfNewGroup();

    OnGap onGap();

    /** The offset at which to stop reading. */
    long limit(TopicPartition partition);

    /** Null for a record that is not this route's to deliver. */
    @Nullable
    Transfer transferOf(ConsumerRecord<byte[], byte[]> record, SourceTopic topic, long now);
}
