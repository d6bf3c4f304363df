package dev.twinkafka.internal.checkpoint;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a source partition's latest copy was written. A target log that ends before it has lost records.
 *
 * @param topicId the target topic's short id
 * @param end the offset after the copy
 * @param lost how many offsets the target was found to have lost, while that holds the partition
 * @param runs the longest stretches of that partition that hold nothing but the source partition's copies, in order
 */
public record LastCopy(TopicPartition partition, long topicId, long end, long lost, List<Range> runs) {

    public LastCopy(TopicPartition partition, long topicId, long end, long lost) {
        this(partition, topicId, end, lost, List.of());
    }

    static LastCopy parse(String[] values) {
        List<Range> runs = Stream.of(values).skip(5).map(Range::parse).toList();
        return new LastCopy(
                new TopicPartition(values[0], Integer.parseInt(values[1])),
                Long.parseUnsignedLong(values[2], 16),
                Long.parseLong(values[3]),
                Long.parseLong(values[4]),
                runs);
    }

    String format() {
        return partition.topic() + "," + partition.partition() + "," + Long.toHexString(topicId) + "," + end + ","
                + lost
                + runs.stream().map(run -> "," + run.format()).collect(Collectors.joining());
    }

    /** Whether that is the very topic which it was written to, and not a later one of the same name. */
    public boolean isIn(@Nullable TopicInfo topic) {
        return topic != null && topic.shortId() == topicId;
    }

    public LastCopy withLost(long offsets) {
        return new LastCopy(partition, topicId, end, offsets, offsets == 0 ? runs : List.of());
    }
}
