package dev.twinkafka.internal.worker;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.SourceView;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What a worker's group reads: a route's source topics, or its dead letters in a replay. */
public interface Subscription {

    /** The group, and how it reads. */
    Route.Source source();

    /** The topics that exist now; null until the source has answered. */
    @Nullable
    SourceView view();

    /** Whether a worker may be in the group: the view is known, and the group's offsets are this route's to move. */
    boolean mayRead();

    /** What to store beside a lane's offset. */
    default OffsetNote noteFor(TopicPartition partition, OffsetNote usual) {
        return usual;
    }

    /** The partitions that begin at the source's {@code start}, if the group turns out to have no offsets. */
    default List<TopicPartition> awaitingStart() {
        return List.of();
    }

    /** Those of these partitions that begin elsewhere, or not yet. It may block for some seconds. */
    default Map<TopicPartition, StartingPoint> startingPoints(List<StartingPoint.Question> partitions) {
        return Map.of();
    }

    /** Some lanes have got their positions, and the group has them. */
    default void positioned() {}

    /** Asks for {@link #mayRead} to be decided again soon. */
    default void lookAgain() {}
}
