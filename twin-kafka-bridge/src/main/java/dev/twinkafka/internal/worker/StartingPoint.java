package dev.twinkafka.internal.worker;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.problem.Problem;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane begins, if not where its group's offset or its log does.
 *
 * @param offset -1 while it may not begin
 * @param copiedFrom where the partition's copies begin, which is earlier after a takeover; -1 if that is not known
 * @param problem why it may not; null if it only has to wait its turn
 * @param onCommit runs once the group has the offset
 */
public record StartingPoint(
        long offset, long copiedFrom, @Nullable Problem problem, Runnable onCommit) {

    /** @param stored whether the offset is the group's or the route's start, and not just the log's beginning */
    public record Question(TopicInfo topic, TopicPartition partition, long offset, boolean stored) {}

    public static StartingPoint held(@Nullable Problem problem) {
        return new StartingPoint(-1, -1, problem, () -> {});
    }
}
