package dev.twinkafka.internal.path.delivery;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.RecordFault;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The engine's one seam for its guarantee: how records reach the target, and when they count as there. The poll thread calls it. */
public interface Delivery extends AutoCloseable {

    /** The target, or one of its topics, will not take a record for now, through no fault of the record. */
    final class TargetUnavailableException extends RuntimeException {

        private static final long serialVersionUID = 1L;

        public TargetUnavailableException(Exception cause) {
            super(null, cause, false, false);
        }

        public Throwable reason() {
            return requireNonNull(getCause());
        }
    }

    /**
     * The epoch to commit with a partition that is being taken over.
     *
     * @param stored the note on the group's offset; null if the group has none
     */
    @Nullable
    Long checkpointEpochAfter(@Nullable OffsetNote stored);

    /**
     * Where to read on, for lanes that stand at their group's offsets. It may block for some seconds.
     * Lanes that it leaves out are offered again.
     *
     * @throws KafkaException if the target does not allow it yet
     */
    Map<TopicPartition, LogPosition> takeOver(List<Lane> lanes);

    /**
     * Sends the outputs of a lane's head, which are addressed. A record that must go alone is offered
     * only when all before it are acknowledged.
     *
     * @return false to be offered the same record again later
     * @throws RecordFault if the target refused this very record
     * @throws TargetUnavailableException if the lane should wait before it tries again
     */
    boolean send(Lane lane, BufferedRecord buffered);

    /**
     * Settles what is safely on the target, and recovers from a failed send.
     *
     * @param urgent whether lanes are waiting to close
     */
    void settle(long now, boolean urgent);

    /** Gives up lanes. Nothing of theirs may reach the target afterwards. */
    void release(List<Lane> lanes);

    /** Why nothing at all is being delivered. Any thread may ask. */
    @Nullable
    Problem problem();

    @Override
    void close();
}
