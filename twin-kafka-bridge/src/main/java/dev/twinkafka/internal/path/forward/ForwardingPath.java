package dev.twinkafka.internal.path.forward;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.RecordPath;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.delivery.Patience;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.path.transform.SchemaIdWarning;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.support.Threads;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetTopics;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Forwards whole batches where it can, and leaves the rest to the record path. A lane is on one path at a time, and changes
 * only while nothing of its own is on its way. The stock consumer keeps the group, with the forwarding lanes paused.
 */
public final class ForwardingPath implements PartitionPath {

    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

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
            SchemaIdWarning schemaIds,
            Throttle throttle,
            RouteMetrics metrics,
            RouteErrors errors,
            Notices notices,
            Clock clock) {}

    private final Parts parts;
    private final Clock clock;
    private final Map<TopicPartition, BatchLane> lanes;
    private final RecordPath records;
    private final ExecutorService background;
    private final BatchIntake intake;
    private final BatchSender sender;
    private long reviewedAt;
    private long polledAt;
    private long movedAt;
    private long measuredAt;
    private long measuredBytes;
    private boolean slow;
    private volatile @Nullable Problem stall;

    /** The poll thread builds it, and is woken by each answer. */
    public ForwardingPath(Parts parts, String name, RecordFeed feed, Function<RecordFeed, RecordPath> recordPath) {
        this.parts = parts;
        this.clock = parts.clock();
        SharedLanes shared = new SharedLanes(feed);
        this.lanes = shared.all();
        this.records = recordPath.apply(shared);
        this.background = Executors.newCachedThreadPool(Threads.daemons(name + "-lookup-"));
        Thread pollThread = Thread.currentThread();
        Runnable wake = () -> LockSupport.unpark(pollThread);
        Executor waking = task -> background.execute(() -> {
            task.run();
            wake.run();
        });
        Route route = parts.route();
        Cluster source = parts.clusters().source();
        Cluster target = parts.clusters().target();
        RouteProducers producers =
                new RouteProducers(target, name, route.limits().maxRecordBytes());
        this.intake = new BatchIntake(
                source,
                name,
                route.limits().maxBufferBytes(),
                new BatchRules(route, parts.clusters(), parts.targets(), parts.schemaIds(), name),
                new Leaders(source::readingAdmin, waking),
                parts.metrics(),
                wake);
        this.sender = new BatchSender(
                producers,
                name + "-runs",
                new BatchTargets(
                        route,
                        source.alias(),
                        parts.targets(),
                        new RunStarter(route, parts.clusters(), parts.notices(), name),
                        waking,
                        parts.notices()),
                new Leaders(target::writingAdmin, waking),
                parts.throttle(),
                parts.metrics(),
                parts.errors(),
                wake);
        this.reviewedAt = clock.monotonicTime();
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
        if (mayForward(lane)) {
            own.leaveRecordsAt(position.offset());
        }
    }

    /** Only the record path can tell that a topic with no id was made again, or leave out what the target has. */
    private static boolean mayForward(Lane lane) {
        return lane.topic().shortId() != 0 && !lane.unsettled().mayLieAhead();
    }

    @Override
    public void topicsChanged(SourceView view) {
        records.topicsChanged(view);
    }

    @Override
    public boolean advance(Duration timeout) {
        long now = clock.monotonicTime();
        boolean moved = intake.collect(now, lane -> records.readOn(lane.lane)) | sender.collect(now);
        movedAt = moved ? now : movedAt;
        List<BatchLane> forwarding = choosePaths(now);
        if (now - reviewedAt >= Patience.REVIEW_NANOS) {
            reviewedAt = now;
            review(forwarding, now);
        }
        if (parts.clusters().identified()) {
            sender.send(forwarding, now, clock.wallTime());
            if (!parts.throttle().paused()) {
                intake.fetch(forwarding, now);
            }
        }
        if (forwarding.size() < lanes.size() || lanes.isEmpty()) {
            Duration longest = forwarding.isEmpty()
                    ? timeout
                    : now - movedAt < Patience.STALL_NANOS ? SHARED_POLL : QUIET_SHARED_POLL;
            return records.advance(moved ? Duration.ZERO : Collections.min(List.of(timeout, longest))) || moved;
        }
        if (now - polledAt >= POLL_NANOS) {
            polledAt = now;
            records.advance(Duration.ZERO);
        } else if (!moved) {
            LockSupport.parkNanos(Math.min(timeout.toNanos(), Patience.REVIEW_NANOS));
        }
        return moved;
    }

    /** Returns the lanes that are on batches. */
    private List<BatchLane> choosePaths(long now) {
        List<BatchLane> forwarding = new ArrayList<>(lanes.size());
        for (BatchLane own : lanes.values()) {
            Lane lane = own.lane;
            if (own.mode() == BatchLane.Mode.RECORDS
                    && mayForward(lane)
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
            } else if (!mayRead) {
                own.finish();
            }
            if (parts.throttle().paused() && lane.state() == Lane.State.READING) {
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
            slow = (sender.forwardedBytes() - measuredBytes) * 1e9 / (now - measuredAt) < FAST_BYTES_PER_SECOND;
            measuredAt = now;
            measuredBytes = sender.forwardedBytes();
        }
        long longest = 0;
        for (BatchLane lane : forwarding) {
            longest = Math.max(longest, lane.window().unansweredFor(now));
        }
        stall = Patience.stall(parts.clusters().target(), longest);

        boolean crowded =
                longest > Patience.STUCK_NANOS && parts.targets().outage() == null && intake.isFull(forwarding);
        for (BatchLane lane : forwarding) {
            boolean waiting = slow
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
            sender.send(leaving, now, clock.wallTime());
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            sender.collect(now);
        }
        leaving.forEach(lane -> lane.lane.batchesInMemory(!lane.window().isEmpty()));
        leaving.forEach(BatchLane::giveUp);
        records.drain(revoked);
    }

    @Override
    public void release(List<Lane> released) {
        List<BatchLane> gone = ownOf(released).toList();
        if (gone.stream().anyMatch(lane -> lane.window().awaitsAnswer())) {
            sender.close();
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
        try (records;
                intake;
                sender) {
            background.shutdownNow();
        }
    }
}
