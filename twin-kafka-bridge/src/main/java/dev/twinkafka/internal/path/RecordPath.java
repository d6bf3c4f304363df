package dev.twinkafka.internal.path;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.RecordBuffer;
import dev.twinkafka.internal.path.delivery.Delivery;
import dev.twinkafka.internal.path.delivery.Patience;
import dev.twinkafka.internal.path.intake.Intake;
import dev.twinkafka.internal.path.intake.PositionGuard;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetTopics;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Copies partitions record by record: intake, then transform, then delivery. */
public final class RecordPath implements PartitionPath {

    private final Collection<Lane> lanes;
    private final ClusterPair clusters;
    private final Intake intake;
    private final PositionGuard guard;
    private final RecordSender sender;
    private final Delivery delivery;
    private final TargetTopics targets;
    private final Clock clock;

    private long reviewedAt;
    private volatile @Nullable Problem stall;

    public RecordPath(
            Collection<Lane> lanes,
            ClusterPair clusters,
            Intake intake,
            PositionGuard guard,
            RecordSender sender,
            Delivery delivery,
            TargetTopics targets,
            Clock clock) {
        this.lanes = lanes;
        this.clusters = clusters;
        this.intake = intake;
        this.guard = guard;
        this.sender = sender;
        this.delivery = delivery;
        this.targets = targets;
        this.clock = clock;
        this.reviewedAt = clock.monotonicTime();
    }

    @Override
    public @Nullable Long checkpointEpochAfter(@Nullable OffsetNote stored) {
        return delivery.checkpointEpochAfter(stored);
    }

    @Override
    public Map<TopicPartition, LogPosition> takeOver(List<Lane> taken) {
        return delivery.takeOver(taken);
    }

    @Override
    public void open(Lane lane, LogPosition position) {
        lane.open(position);
        guard.seek(lane);
    }

    /** Another path takes a drained lane for a while. */
    public void standBy(Lane lane) {
        guard.standBy(lane);
    }

    /** Takes it back, from where it stands now. */
    public void readOn(Lane lane) {
        guard.seek(lane);
    }

    @Override
    public void topicsChanged(SourceView view) {
        lanes.forEach(lane ->
                guard.checkTopicId(lane, view.topics().get(lane.partition().topic())));
    }

    @Override
    public boolean advance(Duration timeout) {
        boolean moved = intake.read(timeout, clusters.identified());
        long now = clock.monotonicTime();
        moved |= move(lanes, now);
        delivery.settle(now, false);
        if (now - reviewedAt >= Patience.REVIEW_NANOS) {
            reviewedAt = now;
            lanes.forEach(guard::review);
            guard.confirmQuietTopics(lanes);
            stall = Patience.stall(
                    clusters.target(),
                    lanes.stream()
                            .mapToLong(lane -> lane.records().unansweredFor(now))
                            .max()
                            .orElse(0));
        }
        return moved;
    }

    private boolean move(Collection<Lane> moving, long now) {
        boolean moved = false;
        for (Lane lane : clusters.identified() ? moving : List.<Lane>of()) {
            moved |= sender.advance(lane, now);
        }
        return moved;
    }

    @Override
    public void drain(List<Lane> revoked) {
        List<Lane> leaving = revoked.stream().filter(lane -> !lane.revoked()).toList();
        leaving.forEach(Lane::revoke);
        long deadline = clock.monotonicTime() + DRAIN.toNanos();
        for (long now = clock.monotonicTime();
                !leaving.isEmpty()
                        && now - deadline < 0
                        && !Thread.currentThread().isInterrupted();
                now = clock.monotonicTime()) {
            move(leaving, now);
            delivery.settle(now, true);
            if (leaving.stream().noneMatch(this::isBusy)) {
                return;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }

    private boolean isBusy(Lane lane) {
        RecordBuffer records = lane.records();
        BufferedRecord head = records.head();
        boolean headMayMove = !lane.doubtsTarget()
                && records.problem() == null
                && !records.backoff().waiting()
                && targets.outage() == null;
        return records.oldestSent() != null
                || (head != null && (headMayMove || head.deadLetter != null))
                || records.hasRecordsInFlight();
    }

    @Override
    public void release(List<Lane> released) {
        delivery.release(released);
    }

    @Override
    public Stream<Problem> problems() {
        return Stream.of(stall, delivery.problem()).filter(Objects::nonNull);
    }

    @Override
    public void close() {
        try (guard;
                sender) {
            delivery.close();
        }
    }
}
