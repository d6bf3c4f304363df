package dev.twinkafka.internal.path.buffer;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.checkpoint.RecordMark;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Backoff;
import io.micrometer.core.instrument.Clock;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One source partition that a worker holds: its state, its position and its records. It does no I/O. The poll thread
 * owns it; other threads may ask only for {@link #settled}, {@link #validated}, {@link #problems} and the last copy.
 */
public final class Lane {

    /** Any state leads back to the first by {@link #reset}. */
    public enum State {
        /** Nothing is read until {@link #open}. */
        UNPOSITIONED,
        READING,
        /** The source's log was cut back. The lane delivers what it has, and then reads on from the cut. */
        TRUNCATED,
        /** The topic was deleted and made again. The lane delivers what it has, and is then replaced. */
        RECREATED
    }

    private static final long OUTAGE_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long OUTAGE_SHOWN_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final TopicPartition partition;
    private final Clock clock;
    private final TargetLoss targetLoss = new TargetLoss();
    private final LaneNote note = new LaneNote();
    private final UnsettledCopies unsettled = new UnsettledCopies(this);
    private final RecordBuffer records;
    private final Backoff positioning;

    private State state = State.UNPOSITIONED;
    private @Nullable TopicInfo topic;
    private @Nullable Long checkpointEpoch;
    private @Nullable LogPosition cut;
    private long committed = -1;
    private long notedBlock = -1;
    private long heldFrom;
    private boolean revoked;
    private boolean fetching;
    private boolean held;
    private boolean batchesInMemory;
    private long outageAt;
    private volatile boolean validated;
    private volatile @Nullable Problem sourceProblem;

    public Lane(TopicPartition partition, Clock clock) {
        this.partition = partition;
        this.clock = clock;
        this.records = new RecordBuffer(targetLoss, new Backoff(clock));
        this.positioning = new Backoff(clock);
    }

    /** Notes the group's offset, for lag, before the delivery has said where to begin. */
    public void setGroupOffset(TopicInfo source, LogPosition position, @Nullable Long checkpointEpoch) {
        if (topic != null && source.replaces(topic.id())) {
            records.forgetSuspects();
        }
        topic = source;
        this.checkpointEpoch = checkpointEpoch;
        records.beginAt(position);
    }

    public void open(LogPosition position) {
        state = State.READING;
        records.beginAt(position);
        sourceProblem = held ? sourceProblem : null;
        positioning.reset();
    }

    public void truncatedTo(LogPosition position) {
        state = State.TRUNCATED;
        cut = position;
        unsettled.disregard();
        note.state(note.state().cutAt(position.offset()));
        validated = false;
    }

    /** Takes a truncated lane back to the cut once it has delivered all that it had read, and returns whether it did. */
    public boolean rewindIfDrained() {
        boolean due = state == State.TRUNCATED && drained();
        if (due) {
            open(requireNonNull(cut));
        }
        return due;
    }

    public void topicRecreated() {
        state = State.RECREATED;
        if (!topic().hasId()) {
            // No id will tell the lane's successor.
            note.state(note.state().withMark(RecordMark.REPLACED));
        }
    }

    /** Whether its target seems to have lost copies. It then sends no more, until it has been positioned again. */
    public boolean doubtsTarget() {
        return state == State.READING && !held && (note.targetReplaced() || targetLoss.found() != null);
    }

    /** Whether the target may yet write something of this lane's. */
    public boolean hasCopiesInFlight() {
        return batchesInMemory || records.hasRecordsInFlight();
    }

    /** Whether its position has yet to pass a copy that was acknowledged just now. */
    public boolean awaitsSettling() {
        BufferedRecord oldest = records.oldestSent();
        return oldest != null && oldest.acknowledged();
    }

    /** From now on the lane only finishes what it has begun. */
    public void revoke() {
        revoked = true;
        // In other states its records are no longer at the source.
        if (state == State.READING) {
            records.dropUnstarted();
        }
    }

    /** Forgets all that is in memory. */
    public void reset() {
        state = State.UNPOSITIONED;
        records.clear();
        unsettled.forget();
        held = false;
        validated = false;
        sourceProblem = null;
    }

    /** Reads no more until someone acts. */
    public void hold(String why) {
        held = true;
        sourceProblem = Problem.blocked(why);
    }

    /** The same, at a record that cannot be read. */
    public void holdAt(Problem why) {
        held = true;
        heldFrom = records.readUpTo();
        sourceProblem = why;
    }

    /**
     * Goes on after that record, once all before it is settled. Returns whether it was passed: where earlier records were
     * discarded meanwhile, the lane only reads them again, and comes to it once more.
     */
    public boolean passHeldRecord() {
        boolean passes = records.readUpTo() >= heldFrom;
        if (passes) {
            records.readUpTo(blockedAt() + 1);
        }
        held = false;
        sourceProblem = null;
        return passes;
    }

    /** The source will not serve the partition for now. */
    public void waitForSource(Problem why) {
        if (!held) {
            sourceProblem = why;
            outageAt = clock.monotonicTime();
        }
    }

    public void sourceAnswered() {
        sourceProblem = null;
        validated = true;
    }

    /** Whether the source is to be asked for more. An outage that has not come again for a while is forgotten. */
    public boolean mayFetch(long now) {
        // The group hears of a gap first: an exactly-once checkpoint would pass it without a trace.
        if (held || state == State.UNPOSITIONED || doubtsTarget() || (!note.isCommitted() && isBeforeGap())) {
            return false;
        }
        if (sourceProblem != null && now - outageAt > OUTAGE_SHOWN_NANOS) {
            sourceProblem = null;
        }
        return state == State.READING && (sourceProblem == null || now - outageAt >= OUTAGE_PAUSE_NANOS);
    }

    private boolean isBeforeGap() {
        CopyState.Gap gap = note.state().gap();
        return gap != null && records.readUpTo() < gap.to();
    }

    /** Notes whether the consumer is to fetch the partition, and returns whether that is a change. */
    public boolean fetching(boolean value) {
        boolean changed = fetching != value;
        fetching = value;
        return changed;
    }

    /** Whether the source has confirmed that its log still leads up to the position that the lane began at. */
    public boolean validated() {
        return validated;
    }

    public void validated(boolean value) {
        validated = value;
    }

    /** The offset that the group has; -1 until it has taken one from this lane. */
    public long committed() {
        return committed;
    }

    public void committed(long offset) {
        committed = offset;
    }

    /** Every record below this offset is acknowledged, dead-lettered or left out by configuration. */
    public long settled() {
        return records.settled();
    }

    public LogPosition settledPosition() {
        return records.positionAt(settled());
    }

    /** Whether all that was read is settled. */
    public boolean drained() {
        return !batchesInMemory && records.isEmpty() && settled() == records.readUpTo();
    }

    /** Notes whether it has whole batches on their way, which are not among its records. */
    public void batchesInMemory(boolean value) {
        batchesInMemory = value;
    }

    /** Moves past whole batches that are done with. It has no records meanwhile. */
    public void settleBatches(long nextOffset, Optional<Integer> leaderEpoch) {
        records.readUpTo(nextOffset);
        records.epochBefore(nextOffset, leaderEpoch);
        records.settle(buffered -> false, buffered -> {});
    }

    /** The offset of the record that blocks it; -1 if none does. Any thread may ask. */
    public long blockedAt() {
        Problem ofHead = records.problem();
        Problem problem = ofHead != null ? ofHead : sourceProblem;
        return problem == null ? -1 : problem.offset();
    }

    /** The same as the group's offset has it. */
    public long notedBlock() {
        return notedBlock;
    }

    public void notedBlock(long offset) {
        notedBlock = offset;
    }

    public Stream<Problem> problems() {
        return Stream.of(records.problem(), sourceProblem).filter(Objects::nonNull);
    }

    public TopicPartition partition() {
        return partition;
    }

    public State state() {
        return state;
    }

    public boolean positioned() {
        return state != State.UNPOSITIONED;
    }

    public boolean held() {
        return held;
    }

    public boolean revoked() {
        return revoked;
    }

    public TopicInfo topic() {
        return requireNonNull(topic);
    }

    /** Ties the group's offset to exactly-once checkpoints; null under at-least-once. */
    public @Nullable Long checkpointEpoch() {
        return checkpointEpoch;
    }

    public RecordBuffer records() {
        return records;
    }

    public LaneNote note() {
        return note;
    }

    public TargetLoss targetLoss() {
        return targetLoss;
    }

    /** Spaces out the tries to position it. */
    public Backoff positioning() {
        return positioning;
    }

    public UnsettledCopies unsettled() {
        return unsettled;
    }
}
