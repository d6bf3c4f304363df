package dev.twinkafka.bridge;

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
