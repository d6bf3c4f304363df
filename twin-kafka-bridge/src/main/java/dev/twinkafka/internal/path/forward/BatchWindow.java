package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchWriter;
import dev.twinkafka.internal.path.delivery.Patience;
import java.util.ArrayDeque;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.DuplicateSequenceException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * One run's batches that are in memory, in order. This is where no batch is lost or overtaken. It does no I/O.
 *
 * <p>A broker refuses a batch whose sequence does not follow on, but only while it remembers the producer. So batches
 * travel together only behind a recent success, and only if they are stamped recently enough to be remembered. Then a
 * success proves that all earlier batches are there too, and they may be sent again as they are after any failure.
 */
final class BatchWindow {

    /** What is to follow a failure, once every answer is in. */
    enum Recovery {
        NONE,
        RESEND,
        /** The run is over, and the record path finds out what is wrong. */
        GIVE_UP
    }

    /** A batch and its travels. */
    static final class Entry {
        final Batch batch;
        final long fetchedAt;
        private @Nullable Long firstSentAt;
        private boolean recent;
        private boolean settled;

        private Entry(Batch batch, long fetchedAt) {
            this.batch = batch;
            this.fetchedAt = fetchedAt;
        }

        long firstSentAt() {
            return requireNonNull(firstSentAt);
        }
    }

    /** @param targetOffset where it is; -1 if only a later batch's success shows that it arrived */
    interface Settlement {
        void settled(Entry entry, long targetOffset);
    }

    /** Fetched batches that are yet to be rewritten, the first of them perhaps in part. */
    private final ArrayDeque<Entry> originals = new ArrayDeque<>();

    private final ArrayDeque<Entry> unsent = new ArrayDeque<>();
    private final ArrayDeque<Entry> sent = new ArrayDeque<>();
    private long bytes;
    private long rewrittenBytes;
    private int awaited;
    private boolean alone;
    private @Nullable Long provenAt;
    private long targetEnd;
    private boolean failed;
    private boolean passing;
    private boolean refused;

    void add(Batch batch, long now) {
        unsent.addLast(new Entry(batch, now));
        bytes += batch.size();
    }

    void addOriginal(Batch batch, long now) {
        originals.addLast(new Entry(batch, now));
        bytes += batch.size();
    }

    Iterable<Batch> originals() {
        return () -> originals.stream().map(entry -> entry.batch).iterator();
    }

    /** Puts a batch in the place of the first records of the originals. */
    void addRewritten(Batch batch) {
        add(batch, originals.getFirst().fetchedAt);
        rewrittenBytes += batch.size();
        while (!originals.isEmpty() && originals.getFirst().batch.nextOffset() <= batch.nextOffset()) {
            release(originals.removeFirst());
        }
    }

    void dropOriginals() {
        originals.forEach(this::release);
        originals.clear();
    }

    private void release(Entry entry) {
        bytes -= entry.batch.size();
        rewrittenBytes -= entry.batch.isRewritten() ? entry.batch.size() : 0;
    }

    /** The batch that may go now, if any. */
    @Nullable
    Entry next(long now, long nowMs) {
        Entry next = unsent.peekFirst();
        boolean proven = provenAt != null && now - provenAt < Patience.PROOF_NANOS;
        if (next == null) {
            return null;
        }
        boolean mayFollow = proven && !alone && isRecent(next, nowMs);
        return (failed ? mayFollow && mayProveEarlier() : mayFollow || awaited == 0) ? next : null;
    }

    /** A broker knows only a producer's last five batches again, and calls the older ones out of order. */
    private boolean mayProveEarlier() {
        return !passing && !refused && !unsent.isEmpty() && unsent.getFirst().firstSentAt != null;
    }

    private static boolean isRecent(Entry entry, long nowMs) {
        return entry.batch.maxTimestamp() >= nowMs - Patience.OLD_MILLIS;
    }

    /** The {@link #next} batch goes. Returns whether it is for the first time. */
    boolean send(long now, long nowMs) {
        Entry entry = unsent.removeFirst();
        boolean first = entry.firstSentAt == null;
        entry.firstSentAt = first ? now : entry.firstSentAt();
        entry.recent = isRecent(entry, nowMs);
        alone = !entry.recent;
        provenAt = alone ? null : provenAt;
        sent.addLast(entry);
        awaited++;
        return first;
    }

    /** Takes the answers in the order of sending. */
    void answered(Entry entry, BatchWriter.Answer answer, Settlement settlement) {
        awaited--;
        KafkaException error = answer.error();
        if (entry.settled) {
            return;
        }
        if (error != null) {
            failed = true;
            // Kafka calls a damaged batch retriable, but the same bytes would be refused again.
            boolean passes = error instanceof RetriableException && !(error instanceof CorruptRecordException);
            passing |= passes;
            refused |= !passes
                    && !(error instanceof OutOfOrderSequenceException || error instanceof DuplicateSequenceException);
        } else if (sent.getFirst() == entry || leavesRoomForEarlier(entry, answer.offset())) {
            settleThrough(entry, answer.offset(), settlement);
        } else {
            refused = true;
        }
    }

    /** A broker that has lost its memory takes any sequence, so the offsets must add up too. */
    private boolean leavesRoomForEarlier(Entry entry, long offset) {
        return !refused
                && offset - targetEnd
                        == entry.batch.baseOffset() - sent.getFirst().batch.baseOffset();
    }

    private void settleThrough(Entry last, long offset, Settlement settlement) {
        while (!last.settled) {
            Entry entry = sent.removeFirst();
            entry.settled = true;
            release(entry);
            settlement.settled(entry, entry == last ? offset : -1);
        }
        targetEnd = offset + last.batch.count();
        provenAt = last.recent && !alone ? last.firstSentAt : null;
        failed = false;
        passing = false;
    }

    /** After {@link Recovery#RESEND}, what was not settled is next in line again. */
    Recovery recover(long now, long nowMs) {
        if (!failed || awaited > 0 || next(now, nowMs) != null) {
            return Recovery.NONE;
        }
        if (refused || !passing) {
            return Recovery.GIVE_UP;
        }
        while (!sent.isEmpty()) {
            unsent.addFirst(sent.removeLast());
        }
        failed = false;
        passing = false;
        return Recovery.RESEND;
    }

    /** Discards the batches that have never been sent. They can be fetched again. */
    void dropUnsent() {
        dropOriginals();
        while (!unsent.isEmpty() && unsent.getLast().firstSentAt == null) {
            release(unsent.removeLast());
        }
    }

    boolean isEmpty() {
        return originals.isEmpty() && unsent.isEmpty() && sent.isEmpty();
    }

    int awaited() {
        return awaited;
    }

    boolean awaitsAnswer() {
        return awaited > 0;
    }

    /** Whether the target may have a batch that is not settled. */
    boolean hasTravelled() {
        Entry oldest = oldest();
        return oldest != null && oldest.firstSentAt != null;
    }

    boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    boolean hasOriginals() {
        return !originals.isEmpty();
    }

    long originalsFetchedAt() {
        return originals.getFirst().fetchedAt;
    }

    long rewrittenBytes() {
        return rewrittenBytes;
    }

    long bytes() {
        return bytes;
    }

    @Nullable
    Entry oldest() {
        return sent.isEmpty() ? unsent.peekFirst() : sent.getFirst();
    }

    @Nullable
    Entry latest() {
        return originals.isEmpty() ? latestToSend() : originals.getLast();
    }

    @Nullable
    Entry latestToSend() {
        return unsent.isEmpty() ? sent.peekLast() : unsent.getLast();
    }

    /** How long the target has had the oldest batch without taking it. */
    long unansweredFor(long now) {
        Entry oldest = oldest();
        return oldest == null || oldest.firstSentAt == null ? 0 : now - oldest.firstSentAt;
    }

    void forEachBatch(java.util.function.Consumer<Batch> action) {
        sent.forEach(entry -> action.accept(entry.batch));
        unsent.forEach(entry -> action.accept(entry.batch));
        originals.forEach(entry -> action.accept(entry.batch));
    }
}
