package dev.twinkafka.bridge;

import dev.twinkafka.mirror.PollBudget;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.route.DeliveryMode;
import dev.twinkafka.route.OnGap;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer's life in the group: its lanes, and the loop that moves them. One thread owns all of it. */
final class Membership implements ConsumerRebalanceListener, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    /** How long a stop or a rebalance waits for what is in flight. */
    static final Duration DRAIN = Duration.ofSeconds(10);

    /** How long a stop waits for a rebalance to end: a little more than a dead member holds one up. */
    static final Duration REBALANCE = Duration.ofSeconds(12);

    private static final long MIN_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final RouteContext context;

    private final Feed feed;

    private final Worker.Seat seat;

    private final Map<TopicPartition, Positioner.Leftover> leftovers;

    private final Map<TopicPartition, Lane> lanes = new ConcurrentHashMap<>();

    private final Consumer<byte[], byte[]> consumer;

    private final Delivery delivery;

    private final LaneMover mover;

    private final Committer committer;

    private final Positioner positioner;

    private final Intake intake;

    private final Backpressure backpressure;

    private @Nullable SourceView followed;

    private boolean reading;

    /** Whether a topic was made again. The consumer remembers the old one's leader epochs, so it is replaced. */
    private boolean spent;

    private long movedAt = System.nanoTime();

    private long reviewedAt = movedAt;

    private volatile boolean joined;

    private volatile @Nullable Problem stall;

    Membership(
            RouteContext context,
            Feed feed,
            Worker.Seat seat,
            Map<TopicPartition, Positioner.Leftover> leftovers,
            boolean singleRecords) {
        AtomicLong metadataUpdates = new AtomicLong();
        PollBudget budget = new PollBudget(context.route().pace().maxRecordBytes());
        this.context = context;
        this.feed = feed;
        this.seat = seat;
        this.leftovers = leftovers;
        this.consumer = ConsumerTuning.create(
                context, feed.group(), seat.name(), seat.memberId(), metadataUpdates, budget, singleRecords);
        this.delivery = seat.delivery() == DeliveryMode.EXACTLY_ONCE
                ? new ExactlyOnceDelivery(context, lanes.values(), seat.name())
                : new AtLeastOnceDelivery(context, lanes.values(), seat.name());
        this.mover = new LaneMover(context, feed, delivery, seat.name());
        this.committer = new Committer(context, feed, consumer);
        this.positioner = new Positioner(context, feed, consumer, committer, delivery, leftovers);
        this.intake = new Intake(context, feed, consumer, lanes, mover, metadataUpdates, budget, singleRecords);
        this.backpressure = new Backpressure(context, feed, consumer, intake);
    }

    /** One turn of the loop. @throws KafkaException if the consumer is past use */
    void turn() {
        followTopics();
        positioner.position(lanes.values(), System.nanoTime());
        intake.validate(System.nanoTime());
        boolean moved = read();
        long now = System.nanoTime();
        for (Lane lane : lanes.values()) {
            moved |= mover.advance(lane, now);
        }
        delivery.settle(now, false);
        committer.commitIfDue(lanes.values(), now);
        review(now);
        if (moved) {
            movedAt = now;
        }
    }

    private boolean read() {
        long now = System.nanoTime();
        if (reading && backpressure.allowsPoll(lanes.values(), now)) {
            return intake.poll(Duration.ofNanos(waitNanos(now)));
        }
        LockSupport.parkNanos(waitNanos(now));
        return false;
    }

    /** Acknowledgements and handlers cannot end a poll early, so it is short just after records moved, and grows from there. */
    private long waitNanos(long now) {
        boolean idle = reading && !committer.awaitsAnswer();
        for (Lane lane : lanes.values()) {
            idle &= lane.validated && lane.positioned() && lane.isEmpty() && lane.committed == lane.settled();
        }
        long longest = idle ? context.idlePace().fetchWait().toNanos() : MAX_WAIT_NANOS;
        return Math.max(MIN_WAIT_NANOS, Math.min((now - movedAt) / 4, longest));
    }

    private void review(long now) {
        if (now - reviewedAt < MAX_WAIT_NANOS) {
            return;
        }
        reviewedAt = now;
        Problem found = null;
        for (Lane lane : lanes.values()) {
            found = found != null ? found : mover.stall(lane, now);
            spent |= lane.outdated && lane.isEmpty() && lane.sentUpTo() == lane.settled();
            intake.rewindIfDue(lane);
            reportTargetLoss(lane);
        }
        stall = found;
    }

    private void reportTargetLoss(Lane lane) {
        TargetLoss.Found loss = lane.targetLoss.found();
        if (loss == null || !lane.positioned() || lane.held) {
            return;
        }
        String message = context.losses().targetTruncated(lane.partition, loss);
        if (feed.onGap() == OnGap.BLOCK) {
            lane.hold(
                    message
                            + ". To go on without them, set on-gap: continue. To copy them again, stop the route and move its group's offset back.");
        } else {
            lane.targetLoss.accept();
        }
        // So that the note is stored.
        lane.committed = -1;
    }

    boolean spent() {
        return spent;
    }

    private void followTopics() {
        SourceView view = feed.view();
        SourceView before = followed;
        if (view == null || view == before) {
            return;
        }
        followed = view;
        lanes.values()
                .forEach(lane -> intake.checkIncarnation(lane, view.topics().get(lane.partition.topic())));
        if (!feed.pinned().isEmpty()) {
            assign(view.partitions(feed.pinned()).stream()
                    .filter(partition -> feed.pinned().indexOf(partition.partition()) % seat.of() == seat.index())
                    .toList());
        } else if (view.topics().isEmpty()) {
            if (reading) {
                consumer.unsubscribe();
            }
            reading = false;
            joined = true;
        } else if (before == null
                || !before.topics().keySet().equals(view.topics().keySet())) {
            consumer.subscribe(view.topics().keySet(), this);
            reading = true;
        }
    }

    private void assign(List<TopicPartition> partitions) {
        if (!lanes.keySet().equals(Set.copyOf(partitions))) {
            onPartitionsRevoked(lanes.keySet().stream()
                    .filter(partition -> !partitions.contains(partition))
                    .toList());
            consumer.assign(partitions);
            onPartitionsAssigned(partitions);
        }
        reading = !partitions.isEmpty();
        joined = true;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        List<TopicPartition> added = partitions.stream()
                .filter(partition -> !lanes.containsKey(partition))
                .toList();
        consumer.pause(added);
        for (TopicPartition partition : added) {
            // Only so that the consumer looks for no position itself: nothing is read until the lane has one.
            consumer.seek(partition, 0);
            lanes.put(partition, new Lane(partition));
        }
        movedAt = System.nanoTime();
        joined = true;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        List<Lane> leaving = lanesOf(partitions);
        drain(leaving);
        try {
            commitLast(leaving);
        } catch (KafkaException e) {
            warnOfLostCommit(e);
        }
        forget(leaving);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        forget(lanesOf(partitions));
    }

    private void commitLast(Collection<Lane> leaving) {
        SourceView view = feed.view();
        committer.commitNow(
                leaving.stream()
                        .filter(lane -> committer.isBehind(lane)
                                && !lane.outdated
                                && (view == null || view.topics().containsKey(lane.partition.topic())))
                        .toList(),
                Map.of());
    }

    /** A group takes no commit while it rebalances, as in any rolling restart, and only polling ends that. */
    private void commitThroughRebalance() {
        long deadline = System.nanoTime() + REBALANCE.toNanos();
        while (System.nanoTime() - deadline < 0) {
            try {
                commitLast(lanes.values());
                return;
            } catch (RebalanceInProgressException e) {
                consumer.pause(consumer.assignment());
                consumer.poll(Duration.ofNanos(MAX_WAIT_NANOS));
            } catch (KafkaException e) {
                warnOfLostCommit(e);
                forget(List.copyOf(lanes.values()));
            }
        }
    }

    private void warnOfLostCommit(KafkaException error) {
        LOG.warn(
                "Route {} could not commit its last offsets, so the next owner may repeat some records: {}",
                context.route().id(),
                context.source().describe(error));
    }

    private void drain(List<Lane> lanesToClose) {
        List<Lane> leaving = lanesToClose.stream().filter(lane -> !lane.closing).toList();
        for (Lane lane : leaving) {
            lane.closing = true;
            if (!lane.outdated && lane.truncatedTo == null) {
                lane.dropUnstarted();
            }
        }
        long deadline = System.nanoTime() + DRAIN.toNanos();
        for (long now = System.nanoTime();
                !leaving.isEmpty()
                        && now - deadline < 0
                        && !Thread.currentThread().isInterrupted();
                now = System.nanoTime()) {
            boolean busy = false;
            for (Lane lane : leaving) {
                mover.advance(lane, now);
            }
            delivery.settle(now, true);
            for (Lane lane : leaving) {
                Transfer head = lane.head();
                boolean headMayMove = head != null
                        && lane.problem == null
                        && !lane.backoff.waiting(now)
                        && context.watch().targetProblem() == null;
                busy |= lane.oldestSent() != null
                        || headMayMove
                        || (head != null && head.deadLetter != null)
                        || lane.hasRecordsInFlight();
            }
            if (!busy) {
                return;
            }
            LockSupport.parkNanos(MIN_WAIT_NANOS);
        }
    }

    private void forget(List<Lane> gone) {
        delivery.release(gone);
        for (Lane lane : gone) {
            if (lane.positioned() && lane.settled() > lane.committed) {
                leftovers.put(
                        lane.partition,
                        new Positioner.Leftover(lane.topic().id(), lane.committed, lane.positionAt(lane.settled())));
            }
            lane.reset();
            lanes.remove(lane.partition);
        }
    }

    private List<Lane> lanesOf(Collection<TopicPartition> partitions) {
        return partitions.stream().map(lanes::get).filter(Objects::nonNull).toList();
    }

    /** Any thread may read the lanes' volatile fields. */
    Collection<Lane> lanes() {
        return lanes.values();
    }

    boolean joined() {
        return joined;
    }

    Stream<Problem> problems() {
        return Stream.of(stall, delivery.problem(), positioner.problem(), committer.problem())
                .filter(Objects::nonNull);
    }

    @Override
    public void close() {
        try {
            drain(List.copyOf(lanes.values()));
            commitThroughRebalance();
            onPartitionsRevoked(List.copyOf(lanes.keySet()));
        } finally {
            // The producer goes first, so that no old record can land after the next owner's.
            try (mover) {
                delivery.close();
            } finally {
                lanes.clear();
                consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
            }
        }
    }
}
