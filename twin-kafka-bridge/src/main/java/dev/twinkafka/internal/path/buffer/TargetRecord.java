package dev.twinkafka.internal.path.buffer;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.log.PollBudget;
import dev.twinkafka.internal.route.Partitioning;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TopicLimits;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** One record for the target. The poll thread owns it; the producer's thread only reports the answer. */
public final class TargetRecord implements Callback {

    /** Told of a failed send, on the thread that learned of it. */
    public interface FailureListener {

        void failed(TargetRecord output, Exception error);
    }

    /**
     * What is to be written.
     *
     * @param partition one that a handler chose
     */
    public record Content(
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers,
            @Nullable Long timestamp,
            @Nullable Integer partition) {}

    /** Stands for the partition where the user's own partitioner chooses it. */
    public static final int ANY_PARTITION = -1;

    public final BufferedRecord buffered;

    public final TargetLink link;

    private final Content content;

    private final Partitioning partitioning;

    private final int size;

    private int partition = ANY_PARTITION;

    /** The target's short id when the partition was chosen; null until then. */
    private @Nullable Long addressedTo;

    private int writtenPartition;

    private long writtenOffset = -1;

    private @Nullable FailureListener listener;

    private @Nullable UnsettledCopies unsettled;
    private boolean sent;

    /** Whether a producer took it, and did not fail at once. */
    private boolean taken;

    private boolean found;

    private volatile boolean acknowledged;

    private volatile @Nullable Exception failure;

    public TargetRecord(BufferedRecord buffered, TargetLink link, Content content, Partitioning partitioning) {
        this.buffered = buffered;
        this.link = link;
        this.content = content;
        this.partitioning = partitioning;
        this.size = RecordSize.FRAMING_BYTES + RecordSize.of(content.key(), content.value(), content.headers());
    }

    /**
     * Chooses the partition, once for each incarnation of the target, and notes whether the target may refuse the record.
     *
     * @return false while the target, or the partition that the record needs, does not exist
     * @throws RecordFault if a handler chose a partition that the target does not have
     */
    public boolean address(int maxRequestBytes, boolean usersPartitioner, long nowMs) {
        TargetLink.Shape shape = link.shape();
        if (addressedTo != null && (sent || (shape != null && shape.topicId() == addressedTo))) {
            return true;
        }
        if (shape == null) {
            link.await();
            return false;
        }
        partition = choosePartition(shape, usersPartitioner);
        if (partition >= shape.partitions()) {
            if (content.partition() != null) {
                throw RecordFault.retryable(
                        "The handler chose partition " + partition + ", and " + link.target() + " has "
                                + shape.partitions(),
                        null);
            }
            return false;
        }
        buffered.alone |= size > maxRequestBytes
                || shape.limits().mayRefuse(size, content.key() != null, content.timestamp(), nowMs);
        addressedTo = shape.topicId();
        return true;
    }

    private int choosePartition(TargetLink.Shape shape, boolean usersPartitioner) {
        Integer chosen = content.partition();
        byte[] key = content.key();
        int source = buffered.record.partition();
        if (chosen != null) {
            return chosen;
        }
        if (partitioning == Partitioning.PRESERVE
                || (partitioning == Partitioning.AUTO
                        && shape.samePartitions()
                        && Arrays.equals(key, buffered.record.key()))) {
            return source;
        }
        if (key == null) {
            return source % shape.partitions();
        }
        return usersPartitioner ? ANY_PARTITION : Utils.toPositive(Utils.murmur2(key)) % shape.partitions();
    }

    public void send(Producer<byte[], byte[]> producer, @Nullable FailureListener onFailure) {
        listener = onFailure;
        failure = null;
        producer.send(
                new ProducerRecord<>(
                        link.target(),
                        partition == ANY_PARTITION ? null : partition,
                        content.timestamp(),
                        content.key(),
                        content.value(),
                        content.headers()),
                this);
        sent = true;
        taken = failure == null;
    }

    /** The target has it from an earlier send. */
    void foundAt(long offset) {
        writtenPartition = partition;
        writtenOffset = offset;
        found = true;
        sent = true;
        acknowledged = true;
    }

    /** Says whom to tell if a send leaves open whether it arrived. */
    void onDoubt(UnsettledCopies ofLane) {
        unsettled = ofLane;
    }

    boolean mayBeCompacted() {
        TargetLink.Shape shape = link.shape();
        return shape == null || shape.limits().needsKey() || shape.limits() == TopicLimits.ASSUMED;
    }

    public Content content() {
        return content;
    }

    @Override
    public void onCompletion(@Nullable RecordMetadata metadata, @Nullable Exception error) {
        if (error == null) {
            if (metadata != null) {
                writtenPartition = metadata.partition();
                writtenOffset = metadata.offset();
            }
            acknowledged = true;
            return;
        }
        FailureListener toTell = listener;
        failure = error;
        if (toTell != null) {
            toTell.failed(this, error);
        }
    }

    /** Whether the topic that it is addressed to is the one with the lane's earlier copies. */
    public boolean mayFollow(Lane lane) {
        return lane.note().writesTo(link.target(), requireNonNull(addressedTo)) || !lane.doubtsTarget();
    }

    /** Says where the target put it. */
    void reportOffsetTo(TargetLoss loss) {
        if (found && addressedTo != null) {
            loss.found(buffered.offset, link.target(), addressedTo, writtenPartition, writtenOffset);
        } else if (acknowledged && addressedTo != null) {
            loss.written(buffered.offset, link.target(), addressedTo, writtenPartition, writtenOffset);
        }
    }

    public byte @Nullable [] key() {
        return content.key();
    }

    public boolean hasTimestamp() {
        return content.timestamp() != null;
    }

    /** Makes it sendable again, unless the target has it. No answer may still be on its way. */
    void resetUnlessAcknowledged() {
        if (!acknowledged) {
            reset();
        }
    }

    public void reset() {
        boolean refused = failure instanceof ApiException
                && !(failure instanceof RetriableException || failure instanceof UnknownServerException);
        if (taken && !refused && unsettled != null) {
            unsettled.suspect();
        }
        taken = false;
        sent = false;
        acknowledged = false;
        failure = null;
    }

    public boolean sent() {
        return sent;
    }

    /** Whether it needs no sending, since the target had it. */
    public boolean found() {
        return found;
    }

    public boolean acknowledged() {
        return acknowledged;
    }

    public boolean inFlight() {
        return sent && !acknowledged && failure == null;
    }

    public @Nullable Exception failure() {
        return failure;
    }

    public boolean olderThan(long timestamp) {
        Long own = content.timestamp();
        return own != null && own < timestamp;
    }

    public TopicPartition destination() {
        return new TopicPartition(link.target(), partition);
    }

    public int partition() {
        return partition;
    }

    public int size() {
        return size;
    }

    public int payloadBytes() {
        return PollBudget.length(content.key()) + PollBudget.length(content.value());
    }
}
