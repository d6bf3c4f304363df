package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.batches.Batch;
import dev.twinkafka.internal.batches.BatchReader;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.status.Backoff;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TopicLimits;
import io.micrometer.core.instrument.Clock;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicIdPartition;
import org.jspecify.annotations.Nullable;

/** A lane of a route that forwards or rewrites batches: which path it is on, and its run. It does no I/O. */
final class BatchLane {
    enum Mode {
        RECORDS,
        /** On records up to {@link #limit}, and on batches once those are settled. */
        LEAVING_RECORDS,
        BATCHES,
        /** It fetches no more, and delivers the batches that it has. */
        FINISHING,
        /** It sends no more, and is on records once every answer is in. */
        GIVING_UP
    }

    /** Where its batches go. */
    record Target(TargetLink link, TargetLink.Shape shape) {

        /** As they are now. */
        TopicLimits limits() {
            return requireNonNullElse(link.shape(), shape).limits();
        }
    }

    /** @param partition on the target */
    record Run(TopicIdPartition partition, Batch.Writer writer, long firstOffset) {}

    private static final int MAX_STRETCHES = 1_000;

    final Lane lane;
    final TopicIdPartition source;
    final PathChoice choice;
    final Backoff backoff;

    /** The target offsets of its latest forwarded copies: where each stretch begins, and where it ends. */
    private final NavigableMap<Long, Long> stretches = new TreeMap<>();

    private Mode mode = Mode.RECORDS;
    private long limit = Long.MAX_VALUE;
    private BatchWindow window = new BatchWindow();
    private @Nullable Target lastTarget;

    /** Whether its next batch is to go as records, whose headers tell any reader that runs follow. */
    boolean mustAnnounce;

    /** How far its partition could be read when the source last said. */
    long sourceEnd;

    @Nullable
    Target target;

    @Nullable
    Run run;

    @Nullable
    CompletableFuture<Run> starting;

    /** Where its unanswered batches went. */
    @Nullable
    Connection sentTo;

    /** Since when it has lacked a leader or a target. */
    @Nullable
    Long lackingSince;

    BatchLane(Lane lane, Clock clock) {
        this.lane = lane;
        this.source = new TopicIdPartition(lane.topic().id(), lane.partition());
        this.choice = new PathChoice(clock.monotonicTime());
        this.backoff = new Backoff(clock);
    }

    Mode mode() {
        return mode;
    }

    boolean onRecords() {
        return mode == Mode.RECORDS || mode == Mode.LEAVING_RECORDS;
    }

    /** The offset at which the record path is to stop reading. */
    long limit() {
        return limit;
    }

    BatchWindow window() {
        return window;
    }

    void leaveRecordsAt(long offset) {
        mode = Mode.LEAVING_RECORDS;
        limit = offset;
        lane.batchesInMemory(false);
    }

    void enterBatches(long now) {
        mode = Mode.BATCHES;
        limit = 0;
        lane.records().backlog(false);
        choice.entered(now, lane.settled());
    }

    void finish() {
        mode = mode == Mode.BATCHES ? Mode.FINISHING : mode;
    }

    void giveUp() {
        mode = onRecords() ? mode : Mode.GIVING_UP;
    }

    /** Whether it is done with batches, and nothing of theirs awaits an answer. */
    boolean finished() {
        return !window.awaitsAnswer() && (mode == Mode.GIVING_UP || (mode == Mode.FINISHING && window.isEmpty()));
    }

    /** Ends the run. The record path reads on from the first offset that is not settled. */
    void enterRecords(long now) {
        if (window.hasTravelled()) {
            lane.unsettled().suspect();
        }
        mode = Mode.RECORDS;
        limit = Long.MAX_VALUE;
        window = new BatchWindow();
        target = null;
        run = null;
        starting = null;
        lackingSince = null;
        backoff.reset();
        lane.batchesInMemory(false);
        choice.left(now, lane.settled());
    }

    /** Whether it has taken a batch since it left the record path. */
    boolean inRun() {
        return run != null || starting != null || !window.isEmpty();
    }

    /** Where its next batch must begin. */
    BatchReader.Position position() {
        BatchWindow.Entry latest = window.latest();
        return latest != null
                ? new BatchReader.Position(source, latest.batch.nextOffset(), latest.batch.leaderEpoch())
                : new BatchReader.Position(
                        source,
                        lane.settled(),
                        Optional.ofNullable(lane.settledPosition().leaderEpoch()));
    }

    boolean mayRewrite() {
        return run != null && mode != Mode.GIVING_UP && window.hasOriginals() && !window.hasUnsent();
    }

    /** The offset of its first record that has not been rewritten. */
    long rewrittenUpTo() {
        BatchWindow.Entry latest = window.latestToSend();
        return latest != null ? latest.batch.nextOffset() : lane.settled();
    }

    /** @param targetOffset -1 where it is not known */
    void settle(Batch batch, long targetOffset) {
        Target to = requireNonNull(target);
        if (targetOffset >= 0) {
            lane.targetLoss()
                    .forwarded(
                            batch.baseOffset(),
                            requireNonNull(run).partition().topicPartition(),
                            to.shape().topicId(),
                            targetOffset,
                            batch.count());
        }
        if (targetOffset >= 0 && !batch.isRewritten()) {
            remember(to, targetOffset, targetOffset + batch.count());
        }
        lane.settleBatches(batch.nextOffset(), batch.leaderEpoch());
        backoff.reset();
    }

    private void remember(Target to, long from, long end) {
        Map.Entry<Long, Long> last = stretches.lastEntry();
        if (last != null
                && (from < last.getValue()
                        || requireNonNull(lastTarget).shape().topicId()
                                != to.shape().topicId())) {
            stretches.clear();
        }
        lastTarget = to;
        stretches.put(last != null && from == last.getValue() && !stretches.isEmpty() ? last.getKey() : from, end);
        if (stretches.size() > MAX_STRETCHES) {
            stretches.pollFirstEntry();
        }
    }

    /** Whether a record on the source is a copy of one that this lane has forwarded. */
    boolean cameBack(ConsumerRecord<byte[], byte[]> record) {
        Provenance history = lastTarget == null ? null : Provenance.of(record);
        Map.Entry<Long, Long> stretch = history == null ? null : stretches.floorEntry(history.offset());
        return history != null
                && stretch != null
                && lastTarget != null
                && history.offset() < stretch.getValue()
                && history.log()
                        .equals(new Provenance.Log(
                                lastTarget.link().place(), lastTarget.shape().topicId(), source.partition()));
    }
}
