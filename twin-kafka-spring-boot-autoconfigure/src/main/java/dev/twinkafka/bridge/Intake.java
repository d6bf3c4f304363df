package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.route.OnGap;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Polls the source and fills lanes, watching for what makes an offset mean something else: a gap or a recreated topic. */
final class Intake {

    private static final long DENIED_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long DENIED_SHOWN_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final int BACKLOG_RECORDS = 200;

    private final RouteContext context;

    private final Feed feed;

    private final Consumer<byte[], byte[]> consumer;

    private final Map<TopicPartition, Lane> lanes;

    private final LaneMover mover;

    private final AtomicLong metadataUpdates;

    Intake(
            RouteContext context,
            Feed feed,
            Consumer<byte[], byte[]> consumer,
            Map<TopicPartition, Lane> lanes,
            LaneMover mover,
            AtomicLong metadataUpdates) {
        this.context = context;
        this.feed = feed;
        this.consumer = consumer;
        this.lanes = lanes;
        this.mover = mover;
        this.metadataUpdates = metadataUpdates;
    }

    /** Returns whether anything was read. */
    boolean poll(Duration timeout) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer.poll(timeout);
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions().keySet().forEach(partition -> outOfRange(partition, e));
            return true;
        } catch (TopicAuthorizationException e) {
            lanes.values().stream()
                    .filter(lane -> e.unauthorizedTopics().contains(lane.partition.topic()))
                    .forEach(lane -> holdOff(lane, e));
            LockSupport.parkNanos(timeout.toNanos());
            return false;
        }
        Map<TopicPartition, OffsetAndMetadata> next = records.nextOffsets();
        if (records.isEmpty() && next.isEmpty()) {
            return false;
        }
        Set<TopicPartition> partitions = new HashSet<>(records.partitions());
        partitions.addAll(next.keySet());
        List<Lane> fed = partitions.stream()
                .map(lanes::get)
                .filter(lane -> lane != null && lane.positioned())
                .toList();
        confirmTopics(fed);
        for (Lane lane : fed) {
            // A pause may have come during this very poll.
            if (lane.outdated || lane.confirmedAt < 0 || context.paused()) {
                consumer.seek(lane.partition, lane.readUpTo());
            } else {
                fill(lane, records.records(lane.partition), next.get(lane.partition));
            }
        }
        return true;
    }

    /** Whether the source lately refused this lane, and is not to be asked again just yet. */
    boolean holdsOff(Lane lane, long now) {
        if (lane.sourceProblem == null || lane.heldByGap) {
            return lane.heldByGap;
        }
        if (now - lane.sourceProblemAt > DENIED_SHOWN_NANOS) {
            lane.sourceProblem = null;
        }
        return now - lane.sourceProblemAt < DENIED_PAUSE_NANOS;
    }

    private void fill(Lane lane, List<ConsumerRecord<byte[], byte[]>> records, @Nullable OffsetAndMetadata next) {
        long now = System.nanoTime();
        long limit = feed.limit(lane.partition);
        SourceTopic topic = lane.topic();
        lane.sourceProblem = null;
        lane.behind = records.size() >= BACKLOG_RECORDS;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            Transfer transfer = record.offset() < limit ? feed.transferOf(record, topic, now) : null;
            if (transfer != null) {
                mover.admit(lane, transfer);
            }
        }
        long readUpTo =
                next != null ? next.offset() : records.get(records.size() - 1).offset() + 1;
        lane.readUpTo(Math.min(readUpTo, limit));
    }

    /** Asks for topic ids only after the consumer's metadata has changed, so seldom. */
    private void confirmTopics(List<Lane> fed) {
        long updates = metadataUpdates.get();
        List<Lane> unsure =
                fed.stream().filter(lane -> lane.confirmedAt != updates).toList();
        if (unsure.isEmpty()) {
            return;
        }
        try {
            Map<String, SourceTopic> topics = AdminCalls.describe(
                            context.source().readingAdmin(),
                            unsure.stream()
                                    .map(lane -> lane.partition.topic())
                                    .distinct()
                                    .toList())
                    .found();
            for (Lane lane : unsure) {
                lane.confirmedAt = updates;
                checkIncarnation(lane, topics.get(lane.partition.topic()));
            }
        } catch (KafkaException e) {
            for (Lane lane : unsure) {
                lane.confirmedAt = -1;
                holdOff(lane, e);
            }
        }
    }

    void checkIncarnation(Lane lane, @Nullable SourceTopic current) {
        if (current != null
                && lane.positioned()
                && !lane.outdated
                && current.replaces(lane.topic().id())) {
            lane.outdated = true;
            context.reportRecreated(current);
        }
    }

    private void outOfRange(TopicPartition partition, OffsetOutOfRangeException error) {
        Lane lane = lanes.get(partition);
        if (lane == null || !lane.positioned()) {
            return;
        }
        long wanted = lane.readUpTo();
        consumer.seek(partition, wanted);
        lane.confirmedAt = -1;
        confirmTopics(List.of(lane));
        if (lane.outdated || lane.confirmedAt < 0) {
            return;
        }
        try {
            long beginning =
                    requireNonNull(AdminCalls.beginnings(context.source().readingAdmin(), List.of(partition))
                            .get(partition));
            if (wanted < beginning) {
                gap(lane, wanted, beginning);
            } else if (lane.settled() != wanted) {
                holdOff(lane, error);
            } else {
                OffsetAndMetadata divergence = error instanceof LogTruncationException truncation
                        ? truncation.divergentOffsets().get(partition)
                        : null;
                rewind(lane, wanted, divergence != null ? divergence.offset() : beginning);
            }
        } catch (KafkaException e) {
            holdOff(lane, e);
        }
    }

    private void gap(Lane lane, long wanted, long beginning) {
        String message = (beginning - wanted) + " records of " + lane.partition + " (offsets " + wanted + " to "
                + (beginning - 1) + ") were deleted before they were copied";
        context.reportGap(lane.partition, wanted, beginning, message);
        if (feed.onGap() == OnGap.BLOCK) {
            lane.heldByGap = true;
            lane.sourceProblem = Problem.blocked(
                    message + ". To go on without them, set on-gap: continue, or move the group's offset.");
        } else {
            lane.readUpTo(beginning);
            consumer.seek(lane.partition, beginning);
        }
    }

    /** The log ends before the position. What it holds now may be new, so it is read again and not skipped. */
    private void rewind(Lane lane, long wanted, long to) {
        context.notices()
                .warn(
                        "truncated " + lane.partition,
                        lane.partition + " ends before offset " + wanted
                                + ", as after a truncation; reading again from " + to);
        lane.openAt(to);
        consumer.seek(lane.partition, to);
    }

    private void holdOff(Lane lane, KafkaException error) {
        if (!lane.heldByGap) {
            lane.heldAtSource(context.outage(context.source(), error));
        }
    }
}
