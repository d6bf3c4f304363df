package dev.twinkafka.bridge;

import dev.twinkafka.bridge.Pipelining.Depth;
import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Problem;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A record is settled when the target has acknowledged it. After a failed send, a new producer repeats what was not. */
final class AtLeastOnceDelivery implements Delivery {

    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(15);

    /** An outage can outlast the broker's memory of a producer, so one that waits this long is replaced. */
    private static final long OVERDUE_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final RouteContext context;

    private final Collection<Lane> lanes;

    private final String clientId;

    private final SingleProducer single;

    private final Withdrawals withdrawals;

    private final Backoff backoff = new Backoff();

    private final RouteMetrics.Tally tally;

    private final Map<Depth, PipelinedProducer> pipelines = new EnumMap<>(Depth.class);

    private volatile @Nullable Problem problem;

    AtLeastOnceDelivery(RouteContext context, Collection<Lane> lanes, String clientId) {
        this.context = context;
        this.lanes = lanes;
        this.clientId = clientId;
        this.single = new SingleProducer(context.target(), context.tuning(), clientId + "-single");
        this.withdrawals = new Withdrawals(context.targets()::withdrawals);
        this.tally = context.metrics().newTally();
    }

    @Override
    public @Nullable Long eraAfter(@Nullable OffsetNote stored) {
        return null;
    }

    @Override
    public Map<TopicPartition, LogPosition> takeOver(List<Lane> taken) {
        return taken.stream()
                .collect(Collectors.toMap(lane -> lane.partition, lane -> lane.positionAt(lane.settled())));
    }

    @Override
    public boolean send(Lane lane, Transfer transfer) {
        List<Outgoing> outputs = transfer.outputs();
        if (withdrawals.pending()
                || !lane.pipelining.prepareFor(outputs, lane.oldestSent() == null, System.currentTimeMillis())) {
            return false;
        }
        for (int i = 0; i < outputs.size(); i++) {
            Outgoing outgoing = outputs.get(i);
            if (!outgoing.acknowledged()
                    && !(transfer.alone ? single.send(outgoing) : sendPipelined(outgoing, lane.pipelining.depth()))) {
                return false;
            }
        }
        return true;
    }

    private boolean sendPipelined(Outgoing outgoing, Depth depth) {
        PipelinedProducer pipeline = pipelines.get(depth);
        if (pipeline == null) {
            if (backoff.waiting(System.nanoTime())) {
                return false;
            }
            try {
                pipeline = new PipelinedProducer(context.target().createProducer(settingsFor(depth)), System::nanoTime);
            } catch (RuntimeException e) {
                waitOut(e);
                return false;
            }
            pipelines.put(depth, pipeline);
        }
        return pipeline.send(outgoing);
    }

    private Map<String, Object> settingsFor(Depth depth) {
        return depth == Depth.ONE_REQUEST
                ? context.tuning().oneRequest(clientId + "-one-request")
                : context.tuning().pipelined(clientId);
    }

    @Override
    public void settle(long now, boolean urgent) {
        for (PipelinedProducer pipeline : pipelines.values()) {
            pipeline.expireProofs();
            Exception failure = pipeline.rejections().first();
            if (failure != null) {
                // This closes the other producer too, whose failures then say nothing about the target.
                recoverFrom(failure, pipeline.rejections());
                break;
            }
        }
        long stuckBytes = 0;
        boolean overdue = false;
        for (Lane lane : lanes) {
            lane.settle(Transfer::acknowledged, tally);
            Transfer oldest = lane.oldestSent();
            long waited = oldest == null ? 0 : now - oldest.sentAt;
            stuckBytes += waited > STUCK_NANOS ? lane.bytes() : 0;
            overdue |= waited > OVERDUE_NANOS;
        }
        // Where the cluster answers and some partitions do not, their records must leave the producer before they can
        // make room for the rest.
        boolean crowded = stuckBytes > context.route().pace().maxBufferBytes() / 2
                && context.watch().targetProblem() == null;
        if (withdrawals.due(lanes, now) || crowded || overdue) {
            close();
        }
        if (tally.flush(now) || (problem != null && lanes.stream().allMatch(Lane::isEmpty))) {
            problem = null;
            backoff.reset();
        }
    }

    private void recoverFrom(Exception failure, Rejections rejections) {
        close();
        List<Transfer> suspects = rejections.suspects();
        suspects.forEach(transfer -> transfer.alone = true);
        if (suspects.isEmpty()) {
            waitOut(failure);
        }
    }

    private void waitOut(Exception error) {
        problem = context.outage(context.target(), error);
        backoff.waitLonger();
    }

    @Override
    public void release(List<Lane> released) {
        if (released.stream().anyMatch(Lane::hasRecordsInFlight)) {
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
        single.close();
        lanes.forEach(Lane::recallSent);
    }
}
