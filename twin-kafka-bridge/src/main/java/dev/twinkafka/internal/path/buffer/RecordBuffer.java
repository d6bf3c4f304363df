package dev.twinkafka.internal.path.buffer;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Backoff;
import java.util.ArrayDeque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records of one source partition that are in memory, in order. This is where no record is lost: {@link #settled}
 * never passes one that is not done with. It does no I/O. The poll thread owns it.
 */
public final class RecordBuffer {

    private final ArrayDeque<BufferedRecord> pending = new ArrayDeque<>();
    private final ArrayDeque<BufferedRecord> sent = new ArrayDeque<>();
    private final LeaderEpochs epochs = new LeaderEpochs();
    /** Offsets that the target seemed to refuse in a shared batch. They outlast {@link #clear}. */
    private final NavigableSet<Long> suspects = new TreeSet<>();

    private final TargetLoss targetLoss;
    private final Backoff backoff;

    private @Nullable HandlerQueue handlers;
    private long readUpTo = -1;
    private long bytes;
    private long movedAt;
    private boolean backlog;
    private boolean tailDiscarded;
    private @Nullable Long refusedSince;
    private volatile long settled = -1;
    private volatile @Nullable Problem problem;

    RecordBuffer(TargetLoss targetLoss, Backoff backoff) {
        this.targetLoss = targetLoss;
        this.backoff = backoff;
    }

    void beginAt(LogPosition position) {
        epochs.beginAt(position);
        readUpTo = position.offset();
        settled = position.offset();
    }

    void clear() {
        dropFromTail(buffered -> true);
        sent.forEach(BufferedRecord::release);
        sent.clear();
        if (handlers != null) {
            handlers.abandon();
            handlers = null;
        }
        bytes = 0;
        readUpTo = settled;
    }

    public void add(BufferedRecord buffered) {
        if (pending.isEmpty()) {
            movedAt = buffered.arrivedAt;
        }
        if (!suspects.isEmpty()) {
            suspects.headSet(settled).clear();
            buffered.alone = suspects.contains(buffered.offset);
        }
        pending.addLast(buffered);
        bytes += buffered.weight;
        readUpTo = buffered.offset + 1;
    }

    /** Notes that there is nothing to copy below an offset: markers, aborted records or a gap. */
    public void readUpTo(long offset) {
        readUpTo = Math.max(readUpTo, offset);
    }

    /** When the record at this offset is next read, it is sent in a batch of its own. */
    public void suspect(long offset) {
        suspects.add(offset);
    }

    void forgetSuspects() {
        suspects.clear();
    }

    /** Notes the leader epoch of the last record below an offset. */
    public void epochBefore(long offset, Optional<Integer> epoch) {
        epochs.readUpTo(offset, epoch);
    }

    /** The next record to send. */
    public @Nullable BufferedRecord head() {
        return pending.peekFirst();
    }

    /** The head has gone to the target, or needs not. */
    public void headSent(long now) {
        BufferedRecord buffered = pending.removeFirst();
        buffered.dequeued = true;
        buffered.sentAt = now;
        sent.addLast(buffered);
        moved(now);
    }

    /** The delivery has no room for the head just now. */
    public void headRefused(long now) {
        refusedSince = requireNonNullElse(refusedSince, now);
    }

    /** The target has answered about the head, so it is not silent. */
    public void headAnswered() {
        refusedSince = null;
    }

    /** Says why the head does not move. It is forgotten when it does. */
    public void problem(@Nullable Problem why) {
        problem = why;
    }

    private void moved(long now) {
        movedAt = now;
        tailDiscarded = false;
        refusedSince = null;
        backoff.reset();
        if (problem != null) {
            problem = null;
        }
    }

    /** Lets go of the unbroken run of sent records that are done with, and moves {@link #settled} past them. */
    public void settle(Predicate<BufferedRecord> done, Consumer<BufferedRecord> onSettled) {
        freeDelivered(done, onSettled);
        settled = sent.isEmpty() ? sentUpTo() : sent.getFirst().offset;
    }

    /** Frees their memory and leaves {@link #settled} where it is, for records that a transaction has yet to commit. */
    public void freeDelivered(Predicate<BufferedRecord> done, Consumer<BufferedRecord> onSettled) {
        int before = sent.size();
        while (!sent.isEmpty() && done.test(sent.getFirst())) {
            BufferedRecord buffered = sent.removeFirst();
            bytes -= buffered.weight;
            buffered.release();
            List<TargetRecord> outputs = buffered.outputs();
            if (!outputs.isEmpty() && !buffered.replayed) {
                outputs.get(outputs.size() - 1).reportOffsetTo(targetLoss);
            }
            onSettled.accept(buffered);
        }
        if (sent.size() < before) {
            targetLoss.publish();
        }
    }

    /** Puts what was sent back in line, after the producer that had it is gone. */
    public void requeueSent() {
        while (!sent.isEmpty()) {
            pending.addFirst(sent.removeLast());
        }
        pending.forEach(buffered -> buffered.outputs().forEach(TargetRecord::resetUnlessAcknowledged));
    }

    /** Discards the records that nothing has touched. Returns whether there were any, which must be fetched again. */
    public boolean dropUnstarted() {
        return dropUnstartedBut(null);
    }

    /**
     * The same, but the head stays: with it would go the problem, and the time for which it has stood still.
     *
     * @param evenStarted whether to discard all that has not reached the target
     */
    public boolean dropBehindHead(boolean evenStarted) {
        BufferedRecord head = head();
        boolean dropped = dropUnstartedBut(head);
        return (evenStarted
                        && dropFromTail(buffered ->
                                buffered != head && buffered.outputs().stream().noneMatch(TargetRecord::sent)))
                || dropped;
    }

    private boolean dropUnstartedBut(@Nullable BufferedRecord kept) {
        if (handlers != null) {
            handlers.clearBut(kept);
        }
        return dropFromTail(buffered -> buffered != kept && !buffered.started());
    }

    private boolean dropFromTail(Predicate<BufferedRecord> droppable) {
        int before = pending.size();
        while (!pending.isEmpty() && droppable.test(pending.getLast())) {
            BufferedRecord buffered = pending.removeLast();
            buffered.dequeued = true;
            buffered.release();
            bytes -= buffered.weight;
            readUpTo = buffered.offset;
            tailDiscarded = true;
        }
        epochs.rewindTo(readUpTo);
        if (pending.isEmpty()) {
            moved(movedAt);
        }
        return pending.size() < before;
    }

    /** Null until a record needs a handler's thread. */
    public @Nullable HandlerQueue handlers() {
        return handlers;
    }

    public HandlerQueue handlers(Supplier<HandlerQueue> factory) {
        handlers = requireNonNullElseGet(handlers, factory);
        return handlers;
    }

    /** Whether the latest records came in a large batch, as they do from a backlog. */
    public boolean backlog() {
        return backlog;
    }

    public void backlog(boolean value) {
        backlog = value;
    }

    /** Any thread may ask. */
    public @Nullable Problem problem() {
        return problem;
    }

    /** Spaces out the tries of the head. */
    public Backoff backoff() {
        return backoff;
    }

    /** Any thread may ask. */
    long settled() {
        return settled;
    }

    /** Every record below this offset has been sent, or needs not be. */
    public long sentUpTo() {
        return pending.isEmpty() ? readUpTo : pending.getFirst().offset;
    }

    public long readUpTo() {
        return readUpTo;
    }

    /** An offset from {@link #settled} to {@link #readUpTo}, with its leader epoch. */
    public LogPosition positionAt(long offset) {
        return epochs.at(offset);
    }

    public long bytes() {
        return bytes;
    }

    public boolean isEmpty() {
        return pending.isEmpty() && sent.isEmpty();
    }

    public Stream<BufferedRecord> unsent() {
        return pending.stream();
    }

    public @Nullable BufferedRecord oldestSent() {
        return sent.peekFirst();
    }

    /** Whether more records would only wait, or be discarded again. */
    public boolean wantsNoMore() {
        return tailDiscarded || problem != null;
    }

    /** Whether the head has failed or been refused. */
    public boolean stuck() {
        return problem != null || refusedSince != null;
    }

    /** How long the oldest record has been in memory. */
    public long age(long now) {
        BufferedRecord oldest = sent.isEmpty() ? head() : sent.getFirst();
        return oldest == null ? 0 : now - oldest.arrivedAt;
    }

    /** How long the head has been the head. */
    public long stillFor(long now) {
        return pending.isEmpty() ? 0 : now - movedAt;
    }

    /** How long the target has neither taken nor refused a record. */
    public long unansweredFor(long now) {
        BufferedRecord oldest = oldestSent();
        return Math.max(
                oldest == null || oldest.acknowledged() ? 0 : now - oldest.sentAt,
                refusedSince == null ? 0 : now - refusedSince);
    }

    /** Whether the target may yet write one of these records. */
    public boolean hasRecordsInFlight() {
        return Stream.concat(sent.stream(), pending.stream())
                .flatMap(buffered -> buffered.outputs().stream())
                .anyMatch(TargetRecord::inFlight);
    }
}
