package dev.twinkafka.internal.worker;

import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Backoff;
import dev.twinkafka.internal.support.KafkaLine;
import dev.twinkafka.internal.topic.SourceView;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One consumer's life in the group: it positions lanes, advances them and commits. One thread owns all of it. */
public final class PollLoop implements ConsumerRebalanceListener, AutoCloseable {

    private static final long MIN_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Subscription subscription;
    private final Consumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, Lane> lanes;
    private final Positioner positioner;
    private final PartitionPath path;
    private final Committer committer;
    private final Duration idleWait;
    private final Clock clock;

    private @Nullable SourceView followed;
    private boolean reading;
    private long movedAt;
    private boolean outdated;
    private volatile boolean joined;
    private volatile String memberId = "";

    /** @param lanes empty, and safe for other threads to read */
    public PollLoop(
            Subscription subscription,
            Consumer<byte[], byte[]> consumer,
            Map<TopicPartition, Lane> lanes,
            Positioner positioner,
            PartitionPath path,
            Committer committer,
            Duration idleWait,
            Clock clock) {

        this.subscription = subscription;
        this.consumer = consumer;
        this.lanes = lanes;
        this.positioner = positioner;
        this.path = path;
        this.committer = committer;
        this.idleWait = idleWait;
        this.clock = clock;
        this.movedAt = clock.monotonicTime();
    }

    /** @throws KafkaException if the consumer is past use */
    void pollOnce() {
        followTopics();
        withdrawDoubtful();
        positioner.position(lanes.values());
        Duration timeout = reviewLanes();
        if (!reading) {
            LockSupport.parkNanos(timeout.toNanos());
        } else if (path.advance(timeout)) {
            movedAt = clock.monotonicTime();
        }
        committer.commitIfDue(lanes.values());
    }

    /** Lanes whose target seems to have lost copies are positioned again, which is where that is dealt with. */
    private void withdrawDoubtful() {
        List<Lane> doubtful = lanes.values().stream()
                .filter(lane -> lane.doubtsTarget() && !lane.hasCopiesInFlight() && !lane.awaitsSettling())
                .toList();
        if (!doubtful.isEmpty()) {
            release(doubtful);
            doubtful.forEach(lane -> lane.positioning().waitFor(Backoff.FIRST));
        }
    }

    /** Acknowledgements and handlers cannot end a poll early, so it is short just after records moved, and grows from there. */
    private Duration reviewLanes() {
        boolean idle = reading && !committer.awaitsAnswer();
        for (Lane lane : lanes.values()) {
            idle &= lane.validated()
                    && lane.positioned()
                    && lane.drained()
                    && lane.committed() == lane.settled()
                    && lane.note().isCommitted();
            outdated |= lane.state() == Lane.State.RECREATED
                    && lane.drained()
                    && (lane.topic().hasId() || lane.note().isCommitted());
        }
        long longest = idle ? idleWait.toNanos() : MAX_WAIT_NANOS;
        return Duration.ofNanos(Math.max(MIN_WAIT_NANOS, Math.min((clock.monotonicTime() - movedAt) / 4, longest)));
    }

    /** Whether a topic was made again. The consumer remembers the old one's leader epochs, so it must be replaced. */
    boolean outdated() {
        return outdated;
    }

    private void followTopics() {
        SourceView view = subscription.view();
        SourceView before = followed;
        if (view == null || view == before) {
            return;
        }
        followed = view;
        path.topicsChanged(view);
        if (view.topics().isEmpty()) {
            if (reading) {
                consumer.unsubscribe();
            }
            reading = false;
            joined = true;
        } else if (before == null
                || !before.topics().keySet().equals(view.topics().keySet())) {
            consumer.subscribe(view.topics().keySet(), this);
            joined &= reading;
            reading = true;
        }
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
            lanes.put(partition, new Lane(partition, clock));
        }
        movedAt = clock.monotonicTime();
        memberId = consumer.groupMetadata().memberId();
        joined = true;
    }

    /** Empty until it has joined. */
    String memberId() {
        return memberId;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        List<Lane> leaving = lanesOf(partitions);
        path.drain(leaving);
        committer.commitLast(leaving, Duration.ZERO);
        forget(leaving);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        joined = false;
        forget(lanesOf(partitions));
    }

    private void forget(List<Lane> gone) {
        release(gone);
        gone.forEach(lane -> lanes.remove(lane.partition()));
    }

    private void release(List<Lane> released) {
        path.release(released);
        for (Lane lane : released) {
            positioner.rememberUncommitted(lane);
            lane.reset();
        }
    }

    private List<Lane> lanesOf(Collection<TopicPartition> partitions) {
        return partitions.stream().map(lanes::get).filter(Objects::nonNull).toList();
    }

    Collection<Lane> lanes() {
        return lanes.values();
    }

    boolean joined() {
        return joined;
    }

    Stream<Problem> problems() {
        return Stream.concat(
                path.problems(),
                Stream.of(positioner.problem(), committer.problem()).filter(Objects::nonNull));
    }

    @Override
    public void close() {
        // The path closes before the consumer, so that no old record can land after the next owner's.
        try (path) {
            path.drain(List.copyOf(lanes.values()));
            committer.commitLast(lanes.values(), Committer.REBALANCE);
            forget(List.copyOf(lanes.values()));
        } finally {
            lanes.clear();
            KafkaLine.close(consumer, Duration.ofSeconds(2));
        }
    }
}
