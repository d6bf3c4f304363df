package dev.twinkafka.internal.path.delivery;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.TargetRecord;
import dev.twinkafka.internal.path.delivery.Pipelining.Depth;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Backoff;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TargetTopics;
import io.micrometer.core.instrument.Clock;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A record is settled when the target has acknowledged it. After a failed send, a new producer repeats what was not. */
public final class AtLeastOnceDelivery implements Delivery {

    private final Collection<Lane> lanes;
    private final RouteProducers producers;
    private final TargetTopics targets;
    private final long maxBufferBytes;
    private final DeliveryCounts counts;
    private final RouteErrors errors;
    private final Clock clock;
    private final SingleProducer single;
    private final TargetDeletions deletions;
    private final Backoff backoff;
    private final Map<Depth, PipelinedProducer> pipelines = new EnumMap<>(Depth.class);
    private final Map<Lane, Pipelining> pipelining = new HashMap<>();
    private int oneRequestBatchBytes;

    /** Whether a topic has come that takes only smaller batches, so that the producer is replaced once it is idle. */
    private boolean resizing;

    private volatile @Nullable Problem problem;

    public AtLeastOnceDelivery(
            Collection<Lane> lanes,
            RouteProducers producers,
            TargetTopics targets,
            long maxBufferBytes,
            DeliveryCounts counts,
            RouteErrors errors,
            Clock clock) {
        this.lanes = lanes;
        this.producers = producers;
        this.targets = targets;
        this.maxBufferBytes = maxBufferBytes;
        this.counts = counts;
        this.errors = errors;
        this.clock = clock;
        this.single = new SingleProducer(producers);
        this.deletions = new TargetDeletions(targets::deletions);
        this.backoff = new Backoff(clock);
    }

    @Override
    public @Nullable Long checkpointEpochAfter(@Nullable OffsetNote stored) {
        return null;
    }

    @Override
    public Map<TopicPartition, LogPosition> takeOver(List<Lane> taken) {
        return taken.stream().collect(Collectors.toMap(Lane::partition, Lane::settledPosition));
    }

    @Override
    public boolean send(Lane lane, BufferedRecord buffered) {
        List<TargetRecord> outputs = buffered.outputs();
        Pipelining ofLane = pipelining.computeIfAbsent(lane, key -> new Pipelining());
        if (deletions.pending() || !ofLane.prepareFor(outputs, lane.records().oldestSent() == null, clock.wallTime())) {
            return false;
        }
        for (int i = 0; i < outputs.size(); i++) {
            TargetRecord output = outputs.get(i);
            if (!output.acknowledged()
                    && !(buffered.alone ? single.send(output) : sendPipelined(output, ofLane.depth()))) {
                return false;
            }
        }
        return true;
    }

    private boolean sendPipelined(TargetRecord output, Depth depth) {
        PipelinedProducer pipeline = pipelines.get(depth);
        TargetLink.Shape shape = depth == Depth.ONE_REQUEST && pipeline != null ? output.link.shape() : null;
        if (shape != null && shape.limits().maxBytes() < oneRequestBatchBytes) {
            resizing |= batchBytes(depth) < oneRequestBatchBytes;
        }
        if (resizing) {
            return false;
        }
        if (pipeline == null) {
            if (backoff.waiting()) {
                return false;
            }
            try {
                int batchBytes = batchBytes(depth);
                oneRequestBatchBytes = depth == Depth.ONE_REQUEST ? batchBytes : oneRequestBatchBytes;
                pipeline = new PipelinedProducer(producers.pipelined(depth, batchBytes), clock::monotonicTime);
            } catch (RuntimeException e) {
                waitOut(e);
                return false;
            }
            pipelines.put(depth, pipeline);
        }
        return pipeline.send(output);
    }

    private int batchBytes(Depth depth) {
        return producers.batchBytes(depth, lanes.size(), targets.smallestLimit());
    }

    @Override
    public void settle(long now, boolean urgent) {
        for (PipelinedProducer pipeline : pipelines.values()) {
            pipeline.expireProofs();
            Exception failure = pipeline.sendFailures().first();
            if (failure != null) {
                // This closes the other producer too, whose failures then say nothing about the target.
                recoverFrom(failure, pipeline.sendFailures());
                break;
            }
        }
        long stuckBytes = 0;
        boolean overdue = false;
        for (Lane lane : lanes) {
            lane.records().settle(BufferedRecord::acknowledged, counts);
            BufferedRecord oldest = lane.records().oldestSent();
            long waited = oldest == null ? 0 : now - oldest.sentAt;
            stuckBytes += waited > Patience.STUCK_NANOS ? lane.records().bytes() : 0;
            overdue |= waited > Patience.OVERDUE_NANOS;
        }
        // Where the cluster answers and some partitions do not, their records must leave the producer before they can
        // make room for the rest.
        boolean crowded = stuckBytes > maxBufferBytes / 2 && targets.outage() == null;
        if (deletions.due(lanes, now)
                || crowded
                || overdue
                || (resizing
                        && (stuckBytes > 0
                                || lanes.stream()
                                        .noneMatch(lane -> lane.records().hasRecordsInFlight())))) {
            close();
        }
        if (counts.flush(now)
                || (problem != null
                        && lanes.stream().allMatch(lane -> lane.records().isEmpty()))) {
            problem = null;
            backoff.reset();
        }
    }

    private void recoverFrom(Exception failure, SendFailures sendFailures) {
        close();
        List<BufferedRecord> suspects = sendFailures.suspects();
        suspects.forEach(buffered -> buffered.alone = true);
        if (suspects.isEmpty()) {
            waitOut(failure);
        }
    }

    private void waitOut(Exception error) {
        problem = errors.outage(producers.cluster(), error);
        backoff.waitLonger();
    }

    @Override
    public void release(List<Lane> released) {
        released.forEach(pipelining::remove);
        if (released.stream().anyMatch(lane -> lane.records().hasRecordsInFlight())) {
            close();
        }
    }

    @Override
    public @Nullable Problem problem() {
        return problem;
    }

    @Override
    public void close() {
        pipelines.values().forEach(PipelinedProducer::close);
        pipelines.clear();
        resizing = false;
        single.close();
        lanes.forEach(lane -> lane.records().requeueSent());
    }
}
