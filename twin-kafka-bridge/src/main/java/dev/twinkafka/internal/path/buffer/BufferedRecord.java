package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.PollBudget;
import dev.twinkafka.internal.route.RecordFault;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.tracing.Trace;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One source record on its way across. The poll thread owns it; a handler's thread only calls
 * {@link #begin} and what that returns.
 */
public final class BufferedRecord {

    /** Roughly what the objects around a record's bytes take, so that tiny records are bounded too. */
    private static final int OVERHEAD_BYTES = 400;

    /** The records to write, and how to count the source record. */
    public record Result(List<TargetRecord> outputs, Outcome outcome) {

        public static Result leftOut(Outcome outcome) {
            return new Result(List.of(), outcome);
        }
    }

    /** Where it was read. In a replay this is not the record's own offset. */
    public final long offset;

    public final ConsumerRecord<byte[], byte[]> record;

    public final TopicInfo topic;

    public final boolean replayed;

    public final int weight;

    final long arrivedAt;

    public long sentAt;

    /** Whether the target may refuse it, so that it must share a batch with nothing. */
    public boolean alone;

    public int faults;

    /** Whether it is no longer among the records that its lane has yet to send. */
    boolean dequeued;

    /** Whether its lane has let go of it, settled or not. */
    boolean released;

    @Nullable
    public CompletableFuture<Void> deadLetter;

    public volatile @Nullable Trace trace;

    private volatile @Nullable Attempt attempt;

    private volatile @Nullable Result result;

    private volatile @Nullable RuntimeException error;

    public BufferedRecord(
            long offset, ConsumerRecord<byte[], byte[]> record, TopicInfo topic, boolean replayed, long now) {
        this.offset = offset;
        this.record = record;
        this.topic = topic;
        this.replayed = replayed;
        this.weight = OVERHEAD_BYTES + PollBudget.inMemory(record);
        this.arrivedAt = now;
    }

    /** Starts to work out the result. Whatever an earlier attempt still reports is ignored. */
    public Attempt begin() {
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

    public @Nullable Result result() {
        return result;
    }

    public List<TargetRecord> outputs() {
        Result known = result;
        return known == null ? List.of() : known.outputs();
    }

    public @Nullable RuntimeException error() {
        return error;
    }

    public void rejected(RecordFault fault) {
        error = fault;
    }

    public void clearError() {
        error = null;
    }

    public void leaveOut(Outcome outcome) {
        result = Result.leftOut(outcome);
        error = null;
    }

    public void keepOnly(List<TargetRecord> outputs) {
        result = new Result(outputs, Outcome.COPIED);
    }

    /** As messages name a record. */
    public String name() {
        return record.topic() + "-" + record.partition() + "@" + record.offset();
    }

    public boolean acknowledged() {
        List<TargetRecord> outputs = outputs();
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
    public final class Attempt {

        private boolean ended;

        private volatile long handlerCalledAt;

        private volatile boolean inHandler;

        public BufferedRecord buffered() {
            return BufferedRecord.this;
        }

        public void enterHandler(long now) {
            handlerCalledAt = now;
            inHandler = true;
        }

        public void leaveHandler() {
            inHandler = false;
        }

        boolean overdue(long now, Duration ttl) {
            return inHandler && now - handlerCalledAt > ttl.toNanos();
        }

        public synchronized void succeed(Result outcome) {
            if (!ended) {
                ended = true;
                result = outcome;
            }
        }

        /** Returns whether this is what ended the attempt. */
        public synchronized boolean fail(RuntimeException failure) {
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
