package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNullElseGet;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.RecordPath;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.delivery.Patience;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.path.transform.RecordTransformer;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.topic.BatchModule;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetTopics;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Forwards or rewrites whole batches where it can, and leaves the rest to the record path. A lane is on one path at a time, and changes
 * only while nothing of its own is on its way. The stock consumer keeps the group, with the forwarding lanes paused.
 */
public final class ForwardingPath implements PartitionPath {

    /** While all lanes are on batches, a poll only keeps the group, and costs a look at every partition. */
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private static final long POLL_NANOS_PER_LANE = TimeUnit.MICROSECONDS.toNanos(200);
    private static final long LONGEST_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** No answer about a batch can end the consumer's poll, so it is short while lanes are on both paths. */
    private static final Duration SHARED_POLL = Duration.ofMillis(5);

    private static final Duration QUIET_SHARED_POLL = Duration.ofMillis(50);

    /** From here on, decoding would cost more than larger batches could gain. */
    private static final long FAST_BYTES_PER_SECOND = 32 << 20;

    /** What the path shares with the rest of its route. */
    public record Parts(
            Route route,
            ClusterPair clusters,
            TargetTopics targets,
            RecordTransformer transformer,
            Throttle throttle,
            RouteMetrics metrics,
            RouteErrors errors,
            Notices notices,
            Clock clock) {}

    private final Parts parts;
    private final Clock clock;
    private final Map<TopicPartition, BatchLane> lanes;
    private final RecordPath records;
    private final Supplier<BatchFlow> flows;

    /** Null on a route that forwards batches, which it does at any pace. */
    private final @Nullable Pace pace;

    /** Null while no lane has use for it. */
    private @Nullable BatchFlow flow;

    private long reviewedAt;
    private long polledAt;
    private long movedAt;
    private long measuredAt;
    private long measuredBytes;
    private boolean slow;
    private volatile @Nullable Problem stall;

    public ForwardingPath(Parts parts, String name, RecordFeed feed, Function<RecordFeed, RecordPath> recordPath) {
        this.parts = parts;
        this.clock = parts.clock();
        SharedLanes shared = new SharedLanes(feed);
        this.lanes = shared.all();
        this.records = recordPath.apply(shared);
        this.flows = () -> new BatchFlow(parts, name, feed);
        this.reviewedAt = clock.monotonicTime();
        this.pace = parts.route().copy() == CopyMode.RECORDS
                ? new Pace(reviewedAt, parts.metrics().counts().copied())
                : null;
        this.polledAt = reviewedAt;
        this.movedAt = reviewedAt;
        this.measuredAt = reviewedAt;
    }

    @Override
    public @Nullable Long checkpointEpochAfter(@Nullable OffsetNote stored) {
        return records.checkpointEpochAfter(stored);
    }

    @Override
    public Map<TopicPartition, LogPosition> takeOver(List<Lane> taken) {
        return records.takeOver(taken);
    }

    @Override
    public void open(Lane lane, LogPosition position) {
        records.open(lane, position);
        BatchLane own = new BatchLane(lane, clock);
        own.mustAnnounce = parts.route().writesRuns();
        lanes.put(lane.partition(), own);
        if (mayEnter(lane)) {
            own.leaveRecordsAt(position.offset());
        }
    }

    /** Only the record path can tell that a topic with no id was made again, or leave out what the target has. */
    private boolean mayEnter(Lane lane) {
        return (pace == null
                        || (pace.pressed()
                                && !mustLeave()
                                && lane.note().state().refill() == null))
                && lane.topic().shortId() != 0
                && !lane.unsettled().mayLieAhead();
    }

    /** A rewritten batch is too large a step for a throttle. The module is not tried until there is use for it. */
    private boolean mustLeave() {
        return pace != null
                && (pace.calm()
                        || parts.throttle().limitsRate()
                        || BatchModule.obstacle().isPresent());
    }

    @Override
    public void topicsChanged(SourceView view) {
        records.topicsChanged(view);
    }

    @Override
    public boolean advance(Duration timeout) {
        long now = clock.monotonicTime();
        if (pace != null && pace.isDue(now)) {
            pace.look(
                    now,
                    parts.metrics().counts().copied(),
                    lanes.values().stream().anyMatch(own -> own.lane.records().backlog()));
        }
        if (mustLeave() && lanes.values().stream().allMatch(own -> own.mode() == BatchLane.Mode.RECORDS)) {
            rest();
            return records.advance(timeout);
        }
        BatchFlow batches = flow();
        boolean moved = batches.collect(now, lane -> records.readOn(lane.lane));
        List<BatchLane> forwarding = choosePaths(now);
        if (now - reviewedAt >= Patience.REVIEW_NANOS) {
            reviewedAt = now;
            review(forwarding, now);
        }
        if (parts.clusters().identified()) {
            if (!parts.throttle().paused()) {
                batches.fetch(forwarding, now);
            }
            moved |= batches.send(forwarding, now);
        }
        movedAt = moved ? now : movedAt;
        if (forwarding.size() < lanes.size() || lanes.isEmpty()) {
            Duration longest = forwarding.isEmpty()
                    ? timeout
                    : now - movedAt < Patience.STALL_NANOS ? SHARED_POLL : QUIET_SHARED_POLL;
            return records.advance(moved ? Duration.ZERO : Collections.min(List.of(timeout, longest))) || moved;
        }
        if (now - polledAt >= Math.min(LONGEST_POLL_NANOS, Math.max(POLL_NANOS, lanes.size() * POLL_NANOS_PER_LANE))) {
            polledAt = now;
            records.advance(Duration.ZERO);
        } else if (!moved) {
            LockSupport.parkNanos(Math.min(timeout.toNanos(), Patience.REVIEW_NANOS));
        }
        return moved;
    }

    private BatchFlow flow() {
        flow = requireNonNullElseGet(flow, flows);
        return flow;
    }

    /** Gives up the connections, threads and memory of batches. */
    private void rest() {
        BatchFlow unused = flow;
        flow = null;
        stall = null;
        measuredBytes = 0;
        if (unused != null) {
            unused.close();
        }
    }

    /** Returns the lanes that are on batches. */
    private List<BatchLane> choosePaths(long now) {
        List<BatchLane> forwarding = new ArrayList<>(lanes.size());
        for (BatchLane own : lanes.values()) {
            Lane lane = own.lane;
            if (own.mode() == BatchLane.Mode.RECORDS
                    && mayEnter(lane)
                    && lane.records().problem() == null
                    && own.choice.shouldTryBatches(now, lane.settled())) {
                own.leaveRecordsAt(lane.records().readUpTo());
            }

            boolean mayRead = lane.mayFetch(now) && lane.validated() && !lane.revoked();
            if (own.mode() == BatchLane.Mode.LEAVING_RECORDS
                    && mayRead
                    && lane.drained()
                    && lane.settled() >= own.limit()
                    && parts.clusters().identified()) {
                own.enterBatches(now);
                records.standBy(lane);
            } else if (own.mode() == BatchLane.Mode.LEAVING_RECORDS && mustLeave()) {
                own.enterRecords(now);
                records.readOn(lane);
            } else if (lane.doubtsTarget()) {
                own.giveUp();
            } else if (!mayRead || mustLeave()) {
                own.finish();
            }
            if ((parts.throttle().paused() || mustLeave()) && lane.state() == Lane.State.READING) {
                own.window().dropUnsent();
            }
            if (own.finished()) {
                own.enterRecords(now);
                records.readOn(lane);
            } else if (!own.onRecords()) {
                lane.batchesInMemory(true);
                forwarding.add(own);
            }
        }
        return forwarding;
    }

    private void review(List<BatchLane> forwarding, long now) {
        if (now - measuredAt >= TimeUnit.SECONDS.toNanos(1)) {
            slow = (flow().sentBytes() - measuredBytes) * 1e9 / (now - measuredAt) < FAST_BYTES_PER_SECOND;
            measuredAt = now;
            measuredBytes = flow().sentBytes();
        }
        long longest = 0;
        for (BatchLane lane : forwarding) {
            longest = Math.max(longest, lane.window().unansweredFor(now));
        }
        stall = Patience.stall(parts.clusters().target(), longest);

        boolean crowded =
                longest > Patience.STUCK_NANOS && parts.targets().outage() == null && flow().isFull(forwarding);
        for (BatchLane lane : forwarding) {
            // Rewritten batches are as large as those of the record path.
            boolean waiting = pace == null
                    && slow
                    && lane.window().hasUnsent()
                    && lane.window().awaitsAnswer()
                    && !parts.throttle().exhausted(now);
            if (lane.window().unansweredFor(now) > (crowded ? Patience.STUCK_NANOS : Patience.OVERDUE_NANOS)) {
                lane.giveUp();
            } else if (lane.mode() == BatchLane.Mode.BATCHES
                    && lane.choice.shouldTryRecords(now, lane.lane.settled(), waiting)) {
                lane.window().dropUnsent();
                lane.finish();
            }
        }
    }

    @Override
    public void drain(List<Lane> revoked) {
        List<BatchLane> leaving = ownOf(revoked)
                .filter(lane -> !lane.onRecords() && !lane.lane.revoked())
                .toList();
        for (BatchLane lane : leaving) {
            // In other states its batches are no longer at the source.
            if (lane.lane.state() == Lane.State.READING) {
                lane.window().dropUnsent();
            }
            lane.finish();
        }
        long deadline = clock.monotonicTime() + DRAIN.toNanos();
        for (long now = clock.monotonicTime();
                !leaving.stream().allMatch(BatchLane::finished)
                        && now - deadline < 0
                        && !Thread.currentThread().isInterrupted();
                now = clock.monotonicTime()) {
            leaving.stream()
                    .filter(lane ->
                            lane.lane.doubtsTarget() || !parts.clusters().identified())
                    .forEach(BatchLane::giveUp);
            flow().send(leaving, now);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            flow().collect(now, lane -> records.readOn(lane.lane));
        }
        leaving.forEach(lane -> lane.lane.batchesInMemory(!lane.window().isEmpty()));
        leaving.forEach(BatchLane::giveUp);
        records.drain(revoked);
    }

    @Override
    public void release(List<Lane> released) {
        List<BatchLane> gone = ownOf(released).toList();
        if (gone.stream().anyMatch(lane -> lane.window().awaitsAnswer())) {
            flow().dropRequests();
        }
        for (BatchLane lane : gone) {
            lane.enterRecords(clock.monotonicTime());
            lanes.remove(lane.lane.partition());
        }
        records.release(released);
    }

    private Stream<BatchLane> ownOf(List<Lane> some) {
        return some.stream().map(lane -> lanes.get(lane.partition())).filter(Objects::nonNull);
    }

    @Override
    public Stream<Problem> problems() {
        return Stream.concat(Stream.ofNullable(stall), records.problems()).distinct();
    }

    @Override
    public void close() {
        try (records) {
            rest();
        }
    }
}
