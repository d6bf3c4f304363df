package dev.twinkafka.internal.checkpoint;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a source partition's latest copy was written. A target log that ends before it has lost records.
 *
 * @param topicId the target topic's short id
 * @param end the offset after the copy
 * @param lost how many offsets the target was found to have lost, while that holds the partition
 */
public record LastCopy(TopicPartition partition, long topicId, long end, long lost) {

    /** Whether that is the very topic which it was written to, and not a later one of the same name. */
    public boolean isIn(@Nullable TopicInfo topic) {
        return topic != null && topic.shortId() == topicId;
    }

    public LastCopy withLost(long offsets) {
        return new LastCopy(partition, topicId, end, offsets);
    }
}
