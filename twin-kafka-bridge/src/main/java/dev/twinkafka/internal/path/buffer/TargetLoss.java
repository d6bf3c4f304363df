package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.checkpoint.LastCopy;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Follows where one lane's copies land. Each lands behind the one before, unless the target's log has been cut back.
 * The poll thread owns it, but for the methods that say otherwise. It does no I/O.
 */
public final class TargetLoss {

    /** @param sourceOffset the lost copies are of records below it */
    public record Found(LastCopy copy, long sourceOffset) {}

    private final AtomicReference<@Nullable Found> found = new AtomicReference<>();

    private final CopyRuns runs = new CopyRuns();
    private volatile @Nullable LastCopy published;

    private volatile boolean checked = true;
    private int beginnings;
    private String topic = "";

    private long topicId;

    private int partition;

    private long end;
    private long writes;

    public synchronized void beginAt(@Nullable LastCopy stored, long sourceOffset) {
        beginnings++;
        topic = stored == null ? "" : stored.partition().topic();
        topicId = stored == null ? 0 : stored.topicId();
        partition = stored == null ? 0 : stored.partition().partition();
        end = stored == null ? 0 : stored.end();
        checked = stored == null;
        runs.beginAt(stored == null ? List.of() : stored.runs());
        published = stored == null ? null : stored.withLost(0);
        found.set(stored != null && stored.lost() > 0 ? new Found(stored, sourceOffset) : null);
    }

    void written(long sourceOffset, String toTopic, long toTopicId, int toPartition, long offset) {
        if (offset < 0) {
            return;
        }
        if (toPartition != partition || toTopicId != topicId || !toTopic.equals(topic)) {
            runs.beginAt(List.of());
        } else if (offset < end) {
            found.compareAndSet(null, new Found(current().withLost(end - offset), sourceOffset));
        }
        topic = toTopic;
        topicId = toTopicId;
        partition = toPartition;
        end = offset + 1;
        runs.written(offset);
        writes++;
    }

    /** The same for a copy that was there already, and so may lie before the last. */
    void found(long sourceOffset, String inTopic, long inTopicId, int inPartition, long offset) {
        if (offset >= end) {
            written(sourceOffset, inTopic, inTopicId, inPartition, offset);
        }
    }

    /** Grows with each copy. */
    long writes() {
        return writes;
    }

    /** The same for a whole batch. */
    public void forwarded(long sourceOffset, TopicPartition to, long toTopicId, long offset, int count) {
        written(sourceOffset, to.topic(), toTopicId, to.partition(), offset);
        end = offset + count;
        runs.extendTo(end);
        publish();
    }

    /** Whether it has earlier copies, and none of the open transaction's has been reported. */
    public boolean awaitsFirstOfTransaction() {
        return end > 0 && !runs.wroteInTransaction();
    }

    /** All that was written has been reported, and its transaction is over. */
    public void transactionCommitted() {
        runs.transactionCommitted();
    }

    /** Shows other threads what has been written. */
    void publish() {
        checked |= published != null && published.end() != end;
        published = end == 0 ? null : current();
    }

    /** Null if there is no copy to ask about. Any thread may call it, and the answer. */
    public synchronized @Nullable Question question() {
        LastCopy copy = published;
        return copy == null ? null : new Question(copy);
    }

    /** Whether the target still reaches a copy. */
    public final class Question {

        private final LastCopy copy;
        private final int askedIn = beginnings;

        private Question(LastCopy copy) {
            this.copy = copy;
        }

        public LastCopy copy() {
            return copy;
        }

        /** It counts for nothing if the lane has begun again meanwhile, which dealt with that loss. */
        public void targetEndsAt(long targetEnd, long sourceOffset) {
            synchronized (TargetLoss.this) {
                if (askedIn == beginnings && targetEnd < copy.end()) {
                    found.compareAndSet(null, new Found(copy.withLost(copy.end() - targetEnd), sourceOffset));
                }
                checked |= askedIn == beginnings;
            }
        }
    }

    /** Whether the target is known to have what it acknowledged, also in an earlier run. Any thread may ask. */
    public boolean intact() {
        return checked && found.get() == null;
    }

    public @Nullable Found found() {
        return found.get();
    }

    /** What to store with the lane's offset. A loss that was not accepted is found again after a restart. */
    public @Nullable LastCopy toStore() {
        Found loss = found.get();
        return loss != null ? loss.copy() : published;
    }

    private LastCopy current() {
        return new LastCopy(new TopicPartition(topic, partition), topicId, end, 0, runs.all());
    }
}
