package dev.twinkafka.bridge;

import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.route.RecordFault;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One source record on its way across. The poll thread owns it; a handler's thread only calls
 * {@link #begin} and what that returns.
 */
final class Transfer {

    /** Roughly what the objects around a record's bytes take, so that tiny records are bounded too. */
    private static final int OVERHEAD_BYTES = 400;

    /** The records to write, and how to count the source record. */
    record Result(List<Outgoing> outputs, Outcome outcome) {

        static Result leftOut(Outcome outcome) {
            return new Result(List.of(), outcome);
        }
    }

    /** Where it was read. In a replay this is not the record's own offset. */
    final long offset;

    final ConsumerRecord<byte[], byte[]> record;

    final SourceTopic topic;

    final boolean replayed;

    final int weight;

    final long arrivedAt;

    long sentAt;

    /** Whether the target may refuse it, so that it must share a batch with nothing. */
    boolean alone;

    int faults;

    /** Whether it is no longer among the records that its lane has yet to send. */
    boolean departed;

    /** Whether its lane has let go of it, settled or not. */
    boolean released;

    @Nullable
    CompletableFuture<Void> deadLetter;

    volatile @Nullable Trace trace;

    private volatile @Nullable Attempt attempt;

    private volatile @Nullable Result result;

    private volatile @Nullable RuntimeException error;

    Transfer(long offset, ConsumerRecord<byte[], byte[]> record, SourceTopic topic, boolean replayed, long now) {
        this.offset = offset;
        this.record = record;
        this.topic = topic;
        this.replayed = replayed;
        this.weight = OVERHEAD_BYTES + RecordSize.inMemory(record);
        this.arrivedAt = now;
    }

    /** Starts to work out the result. Whatever an earlier attempt still reports is ignored. */
    Attempt begin() {
        Attempt next = new Attempt();
        attempt = next;
        return next;
    }

    @Nullable
    Attempt attempt() {
        return attempt;
    }

    boolean started() {
        return attempt != null;
    }

    @Nullable
    Result result() {
        return result;
    }

    List<Outgoing> outputs() {
        Result known = result;
        return known == null ? List.of() : known.outputs();
    }

    @Nullable
    RuntimeException error() {
        return error;
    }

    void rejected(RecordFault fault) {
        error = fault;
    }

    void clearError() {
        error = null;
    }

    void leaveOut(Outcome outcome) {
        result = Result.leftOut(outcome);
        error = null;
    }

    void keepOnly(List<Outgoing> outputs) {
        result = new Result(outputs, Outcome.COPIED);
    }

    /** As messages name a record. */
    String name() {
        return record.topic() + "-" + record.partition() + "@" + record.offset();
    }

    boolean acknowledged() {
        List<Outgoing> outputs = outputs();
        for (int i = 0; i < outputs.size(); i++) {
            if (!outputs.get(i).acknowledged()) {
                return false;
            }
        }
        return true;
    }

    void release() {
        released = true;
        Trace open = trace;
        if (open != null) {
            open.end();
        }
    }

    /** One try at working out the result. It ends once: by its result, its error or its deadline. */
    final class Attempt {

        private boolean ended;

        private volatile long handlerCalledAt;

        private volatile boolean inHandler;

        Transfer transfer() {
            return Transfer.this;
        }

        void enterHandler(long now) {
            handlerCalledAt = now;
            inHandler = true;
        }

        void leaveHandler() {
            inHandler = false;
        }

        boolean overdue(long now, Duration ttl) {
            return inHandler && now - handlerCalledAt > ttl.toNanos();
        }

        synchronized void succeed(Result outcome) {
            if (!ended) {
                ended = true;
                result = outcome;
            }
        }

        /** Returns whether this is what ended the attempt. */
        synchronized boolean fail(RuntimeException failure) {
            if (ended) {
                return false;
            }
            ended = true;
            inHandler = false;
            error = failure;
            return true;
        }

        synchronized boolean failed() {
            return ended && result == null;
        }
    }
}
