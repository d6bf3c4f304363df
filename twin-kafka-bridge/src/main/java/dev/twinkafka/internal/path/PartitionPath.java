package dev.twinkafka.internal.path;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.delivery.Delivery;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The way of whole partitions to the target. It is all that a worker knows of copying: the worker commits each lane's
 * {@link Lane#settled settled} offset, and never sees a record. The poll thread calls it.
 */
public interface PartitionPath extends AutoCloseable {

    /** How long {@link #drain} waits for what is in flight. */
    Duration DRAIN = Duration.ofSeconds(10);

    /** See {@link Delivery#checkpointEpochAfter}. */
    @Nullable
    Long checkpointEpochAfter(@Nullable OffsetNote stored);

    /** See {@link Delivery#takeOver}. */
    Map<TopicPartition, LogPosition> takeOver(List<Lane> lanes);

    /** Begins to copy a lane from a position. */
    void open(Lane lane, LogPosition position);

    /** Holds the open lanes against the source's topics as they are now. */
    void topicsChanged(SourceView view);

    /**
     * Polls the consumer, moves all lanes as far as they go without waiting, and settles what has arrived.
     *
     * @param timeout the longest to wait for records
     * @return whether anything moved
     */
    boolean advance(Duration timeout);

    /** Finishes what these lanes have begun, as far as the target allows. */
    void drain(List<Lane> lanes);

    /** Gives up lanes. Nothing of theirs may reach the target afterwards. */
    void release(List<Lane> lanes);

    /** What holds up all lanes. Any thread may ask. */
    Stream<Problem> problems();

    @Override
    void close();
}
