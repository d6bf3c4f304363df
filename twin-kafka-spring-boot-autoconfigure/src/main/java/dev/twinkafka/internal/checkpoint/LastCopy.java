package dev.twinkafka.internal.checkpoint;

import org.apache.kafka.common.TopicPartition;

/**
 * Where a source partition's latest copy was written. A target log that ends before it has lost records.
 *
 * @param topicId the target topic's short id
 * @param end the offset after the copy
 * @param lost how many offsets the target was found to have lost, while that holds the partition
 */
public record LastCopy(TopicPartition partition, long topicId, long end, long lost) {

    public LastCopy withLost(long offsets) {
        return new LastCopy(partition, topicId, end, offsets);
    }
}
