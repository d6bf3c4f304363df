package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import java.util.ArrayDeque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The records of one source partition that are in memory, in order. This is where no record is lost:
 * {@link #settled} never passes one that is not done with. It does no I/O. The poll thread owns it;
 * other threads read only the volatile fields.
 */
final class Lane {

    final TopicPartition partition;

    /** Offsets that the target seemed to refuse in a shared batch, kept across a fresh start. */
    final NavigableSet<Long> suspects = new TreeSet<>();

    volatile @Nullable Problem problem;

    /** Set while the source will not serve the partition, or a gap holds it. */
    volatile @Nullable Problem sourceProblem;

    long sourceProblemAt;

    /** Whether {@link #sourceProblem} stays until someone acts. */
    boolean held;

    /** Whether the source has confirmed that its log still leads up to the position that the lane began at. */
    volatile boolean validated;

    /** Where the source's log was cut back to. The lane goes on from there once it is empty. */
    @Nullable
    LogPosition truncatedTo;

    final TargetLoss targetLoss = new TargetLoss();

    /** Whether the lane takes no more records and only finishes what it has begun. */
    boolean closing;

    /** Whether its topic was deleted and made again, so that it starts afresh once it is empty. */
    boolean outdated;

    /** Whether unstarted records were given back because the head does not move. */
    boolean shed;

    /** Whether its latest records came in a large batch, as they do from a backlog. */
    boolean behind;

    boolean fetchPaused = true;

    /** The consumer's count of metadata updates when the topic's id was last confirmed. */
    long confirmedAt = -1;

    long committed = -1;

    @Nullable
    Long era;

    final Backoff backoff = new Backoff();

    final Pipelining pipelining = new Pipelining();

    /** When the target first would not take the head, while that lasts. */
    @Nullable
    Long refusedSince;

    @Nullable
    HandlerQueue handlers;

    private final ArrayDeque<Transfer> pending = new ArrayDeque<>();

    private final ArrayDeque<Transfer> sent = new ArrayDeque<>();

    private final LeaderEpochs epochs = new LeaderEpochs();

    private @Nullable SourceTopic topic;

    private boolean positioned;

    private long readUpTo;

    private long bytes;

    private long movedAt;

    private volatile long settled = -1;

    Lane(TopicPartition partition) {
        this.partition = partition;
    }

    /** Records the group's position, for lag, before the delivery has had its say. */
    void standAt(SourceTopic source, LogPosition position) {
        if (topic != null && source.replaces(topic.id())) {
            suspects.clear();
        }
        topic = source;
        epochs.beginAt(position);
        readUpTo = position.offset();
        settled = position.offset();
    }

    void openAt(LogPosition position) {
        standAt(topic(), position);
        positioned = true;
        truncatedTo = null;
        sourceProblem = held ? sourceProblem : null;
        backoff.reset();
    }

    /** Reads no more until someone acts. */
    void hold(String why) {
        held = true;
        sourceProblem = Problem.blocked(why);
    }

    void heldAtSource(Problem why) {
        sourceProblem = why;
        sourceProblemAt = System.nanoTime();
    }

    /** Forgets all that is in memory; the lane must be positioned again. */
    void reset() {
        dropFromTail(transfer -> true);
        sent.forEach(Transfer::release);
        sent.clear();
        if (handlers != null) {
            handlers.abandon();
            handlers = null;
        }
        bytes = 0;
        readUpTo = settled;
        positioned = false;
        outdated = false;
        held = false;
        validated = false;
        truncatedTo = null;
        sourceProblem = null;
        moved(0);
    }

    void add(Transfer transfer) {
        if (pending.isEmpty()) {
            movedAt = transfer.arrivedAt;
        }
        if (!suspects.isEmpty()) {
            suspects.headSet(settled).clear();
            transfer.alone = suspects.contains(transfer.offset);
        }
        pending.addLast(transfer);
        bytes += transfer.weight;
        readUpTo = transfer.offset + 1;
    }

    /** Notes the leader epoch of the last record below an offset. */
    void epochBefore(long offset, Optional<Integer> epoch) {
        epochs.readUpTo(offset, epoch);
    }

    /** An offset from {@link #settled} to {@link #readUpTo}, with its leader epoch. */
    LogPosition positionAt(long offset) {
        return epochs.at(offset);
    }

    Stream<Transfer> unsent() {
        return pending.stream();
    }

    /** Notes that there is nothing to copy below an offset: markers, aborted records or a gap. */
    void readUpTo(long offset) {
        readUpTo = Math.max(readUpTo, offset);
    }

    @Nullable
    Transfer head() {
        return pending.peekFirst();
    }

    /** The head has gone to the target, or needs not. */
    void headSent(long now) {
        Transfer transfer = pending.removeFirst();
        transfer.departed = true;
        transfer.sentAt = now;
        sent.addLast(transfer);
        moved(now);
    }

    private void moved(long now) {
        movedAt = now;
        shed = false;
        refusedSince = null;
        backoff.reset();
        if (problem != null) {
            problem = null;
        }
    }

    /** Lets go of the unbroken run of sent records that are done with, and moves {@link #settled} past them. */
    void settle(Predicate<Transfer> done, Consumer<Transfer> onSettled) {
        letGo(done, onSettled);
        if (positioned) {
            settled = sent.isEmpty() ? sentUpTo() : sent.getFirst().offset;
        }
    }

    /** Frees their memory and leaves {@link #settled} where it is, for records that a transaction has yet to commit. */
    void letGo(Predicate<Transfer> done, Consumer<Transfer> onSettled) {
        int before = sent.size();
        while (!sent.isEmpty() && done.test(sent.getFirst())) {
            Transfer transfer = sent.removeFirst();
            bytes -= transfer.weight;
            transfer.release();
            List<Outgoing> outputs = transfer.outputs();
            if (!outputs.isEmpty() && !transfer.replayed) {
                outputs.get(outputs.size() - 1).tell(targetLoss);
            }
            onSettled.accept(transfer);
        }
        if (sent.size() < before) {
            targetLoss.publish();
        }
    }

    /** Puts what was sent back in line, after the producer that had it is gone. */
    void recallSent() {
        while (!sent.isEmpty()) {
            pending.addFirst(sent.removeLast());
        }
        pending.forEach(transfer -> transfer.outputs().forEach(Outgoing::resetUnlessAcknowledged));
    }

    /** Gives back the records that nothing has touched. Returns whether they must be read again. */
    boolean dropUnstarted() {
        if (handlers != null) {
            handlers.clearBut(null);
        }
        return dropFromTail(transfer -> !transfer.started());
    }

    /** The same, but the head stays: with it would go the lane's problem, and the time for which it has stood still. */
    boolean dropUnstartedBehindHead() {
        Transfer head = head();
        if (handlers != null) {
            handlers.clearBut(head);
        }
        return dropFromTail(transfer -> transfer != head && !transfer.started());
    }

    /** Gives back all that waits behind the head and has not reached the target. */
    boolean dropBehindHead() {
        Transfer head = head();
        boolean dropped = dropUnstartedBehindHead();
        return dropFromTail(transfer ->
                        transfer != head && transfer.outputs().stream().noneMatch(Outgoing::sent))
                || dropped;
    }

    private boolean dropFromTail(Predicate<Transfer> droppable) {
        int before = pending.size();
        while (!pending.isEmpty() && droppable.test(pending.getLast())) {
            Transfer transfer = pending.removeLast();
            transfer.departed = true;
            transfer.release();
            bytes -= transfer.weight;
            readUpTo = transfer.offset;
        }
        epochs.rewindTo(readUpTo);
        if (pending.isEmpty()) {
            moved(movedAt);
        }
        return pending.size() < before;
    }

    /** Every record below this offset is acknowledged, dead-lettered or left out by configuration. */
    long settled() {
        return settled;
    }

    /** Every record below this offset has been sent, or needs not be. */
    long sentUpTo() {
        return pending.isEmpty() ? readUpTo : pending.getFirst().offset;
    }

    long readUpTo() {
        return readUpTo;
    }

    boolean positioned() {
        return positioned;
    }

    SourceTopic topic() {
        return requireNonNull(topic);
    }

    long bytes() {
        return bytes;
    }

    boolean isEmpty() {
        return pending.isEmpty() && sent.isEmpty();
    }

    @Nullable
    Transfer oldestSent() {
        return sent.peekFirst();
    }

    /** How long the oldest record has been in memory. */
    long age(long now) {
        Transfer oldest = sent.isEmpty() ? head() : sent.getFirst();
        return oldest == null ? 0 : now - oldest.arrivedAt;
    }

    /** How long the head has been the head. */
    long stillFor(long now) {
        return pending.isEmpty() ? 0 : now - movedAt;
    }

    /** Whether the target may yet write something of this lane's. */
    boolean hasRecordsInFlight() {
        return Stream.concat(sent.stream(), pending.stream())
                .flatMap(transfer -> transfer.outputs().stream())
                .anyMatch(Outgoing::inFlight);
    }
}
