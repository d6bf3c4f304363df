package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.PollBudget;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.route.OnGap;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Polls the source and fills lanes, watching for what makes an offset mean something else: a gap, a truncation or a
 * recreated topic.
 */
final class Intake {

    private static final long DENIED_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long DENIED_SHOWN_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final Duration VALIDATION_WAIT = Duration.ofMillis(50);

    private static final int BACKLOG_RECORDS = 200;

    private final RouteContext context;

    private final Feed feed;

    private final Consumer<byte[], byte[]> consumer;

    private final Map<TopicPartition, Lane> lanes;

    private final LaneMover mover;

    private final AtomicLong metadataUpdates;

    private final PollBudget budget;

    private final boolean singleRecords;

    /** Lanes whose fetched data the consumer is being made to drop. */
    private final Set<Lane> discarding = new HashSet<>();

    private final Backoff validation = new Backoff();

    /** @param singleRecords whether the consumer gives one record at a time, so that one too large for the heap can be named */
    Intake(
            RouteContext context,
            Feed feed,
            Consumer<byte[], byte[]> consumer,
            Map<TopicPartition, Lane> lanes,
            LaneMover mover,
            AtomicLong metadataUpdates,
            PollBudget budget,
            boolean singleRecords) {
        this.context = context;
        this.feed = feed;
        this.consumer = consumer;
        this.lanes = lanes;
        this.mover = mover;
        this.metadataUpdates = metadataUpdates;
        this.budget = budget;
        this.singleRecords = singleRecords;
    }

    /** Returns whether anything was read. */
    boolean poll(Duration timeout) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            budget.allow(context.route().pace().maxBufferBytes() / 2);
            records = consumer.poll(timeout);
        } catch (OffsetOutOfRangeException e) {
            outOfRange(e);
            return true;
        } catch (TopicAuthorizationException e) {
            denied(e);
            LockSupport.parkNanos(timeout.toNanos());
            return false;
        } catch (RecordDeserializationException e) {
            Lane lane = requireNonNull(lanes.get(e.topicPartition()));
            refuse(
                    lane,
                    e.offset(),
                    String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
            return discardFetched(lane);
        } catch (KafkaException e) {
            Lane lane = unreadableIn(e).orElseThrow(() -> e);
            holdOff(lane, e);
            return discardFetched(lane);
        } catch (OutOfMemoryError e) {
            Lane lane = tooLargeForHeap().orElseThrow(() -> e);
            refuse(lane, lane.readUpTo(), "is too large for the heap after decompression");
            return discardFetched(lane);
        }
        return accept(records);
    }

    private boolean accept(ConsumerRecords<byte[], byte[]> records) {
        Map<TopicPartition, OffsetAndMetadata> next = records.nextOffsets();
        if (records.isEmpty() && next.isEmpty()) {
            return false;
        }
        Set<TopicPartition> partitions = new HashSet<>(records.partitions());
        partitions.addAll(next.keySet());
        List<Lane> fed =
                partitions.stream().map(lanes::get).filter(this::isOpen).toList();
        confirmTopics(fed);
        for (Lane lane : fed) {
            // A pause may have come during this very poll.
            if (lane.outdated || lane.truncatedTo != null || lane.held || lane.confirmedAt < 0 || context.paused()) {
                seekBack(lane);
            } else {
                fill(lane, records.records(lane.partition), next.get(lane.partition));
            }
        }
        return true;
    }

    private boolean isOpen(@Nullable Lane lane) {
        return lane != null && lane.positioned() && !discarding.contains(lane);
    }

    /** Has the consumer read on from where the lane has read to. With the leader epoch, it checks that the log still leads there. */
    void seekBack(Lane lane) {
        if (lane.truncatedTo != null || lane.outdated) {
            consumer.seek(lane.partition, lane.readUpTo());
        } else {
            consumer.seek(lane.partition, lane.positionAt(lane.readUpTo()).withNote(""));
        }
    }

    /** Learns which positions the source has confirmed. A partition with no new records would not show it otherwise. */
    void validate(long now) {
        for (Lane lane : lanes.values()) {
            if (lane.validated
                    || !lane.positioned()
                    || lane.outdated
                    || lane.truncatedTo != null
                    || validation.waiting(now)) {
                continue;
            }
            try {
                consumer.position(lane.partition, VALIDATION_WAIT);
                lane.validated = true;
            } catch (org.apache.kafka.common.errors.TimeoutException notYet) {
                validation.waitFor(VALIDATION_WAIT.multipliedBy(4));
            } catch (OffsetOutOfRangeException e) {
                outOfRange(e);
            } catch (TopicAuthorizationException e) {
                denied(e);
                validation.waitFor(VALIDATION_WAIT.multipliedBy(4));
            }
        }
    }

    /** Whether the source lately refused this lane, and is not to be asked again just yet. */
    boolean holdsOff(Lane lane, long now) {
        if (lane.sourceProblem == null || lane.held || !lane.positioned()) {
            return lane.held;
        }
        if (now - lane.sourceProblemAt > DENIED_SHOWN_NANOS) {
            lane.sourceProblem = null;
        }
        return now - lane.sourceProblemAt < DENIED_PAUSE_NANOS;
    }

    private void fill(Lane lane, List<ConsumerRecord<byte[], byte[]>> records, @Nullable OffsetAndMetadata next) {
        long now = System.nanoTime();
        long limit = feed.limit(lane.partition);
        long maxRecordBytes = context.route().pace().maxRecordBytes();
        SourceTopic topic = lane.topic();
        lane.sourceProblem = null;
        lane.validated = true;
        lane.behind = records.size() >= BACKLOG_RECORDS;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            // The poll's budget has seen every other record.
            if (record.key() == null && record.value() == null && RecordSize.inMemory(record) > maxRecordBytes) {
                refuse(lane, record.offset(), PollBudget.pastLimit(RecordSize.inMemory(record), maxRecordBytes));
                return;
            }
            lane.epochBefore(record.offset() + 1, record.leaderEpoch());
            Transfer transfer = record.offset() < limit ? feed.transferOf(record, topic, now) : null;
            if (transfer != null) {
                mover.admit(lane, transfer);
            }
        }
        long readUpTo =
                next != null ? next.offset() : records.get(records.size() - 1).offset() + 1;
        if (next != null) {
            lane.epochBefore(readUpTo, next.leaderEpoch());
        }
        lane.readUpTo(Math.min(readUpTo, limit));
    }

    private void refuse(Lane lane, long offset, String why) {
        String message = "The record at " + lane.partition + "@" + offset + " " + why + ". Raise twin-kafka.routes."
                + context.route().id()
                + ".max-record-size and the heap, or stop the route and move its group's offset to " + (offset + 1)
                + ".";
        context.report(Problem.blocked(message));
        lane.hold(message);
    }

    /** The consumer keeps offering what it could not read, ahead of all other partitions, until its position is another. */
    private boolean discardFetched(Lane lane) {
        consumer.seek(lane.partition, Long.MAX_VALUE);
        discarding.add(lane);
        try {
            return poll(Duration.ZERO);
        } finally {
            discarding.remove(lane);
            if (lanes.get(lane.partition) == lane) {
                seekBack(lane);
            }
        }
    }

    /** Kafka names the partition of a record that it cannot read only in its message. */
    private Optional<Lane> unreadableIn(KafkaException error) {
        return lanes.values().stream()
                .filter(lane -> isOpen(lane)
                        && String.valueOf(error.getMessage()).contains("next record from " + lane.partition + "."))
                .findFirst();
    }

    /** After running out of memory within a record, the consumer names its partition on the next poll. */
    private Optional<Lane> tooLargeForHeap() {
        try {
            if (singleRecords) {
                consumer.poll(Duration.ZERO);
            }
            return Optional.empty();
        } catch (KafkaException e) {
            return unreadableIn(e);
        }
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
            context.source().confirm(context.source().readingAdmin());
            lane.outdated = true;
            context.losses().sourceRecreated(current);
        }
    }

    private void outOfRange(OffsetOutOfRangeException error) {
        List<Lane> affected = error.offsetOutOfRangePartitions().keySet().stream()
                .map(lanes::get)
                .filter(this::isOpen)
                .toList();
        affected.forEach(lane -> lane.confirmedAt = -1);
        confirmTopics(affected);
        for (Lane lane : affected) {
            try {
                if (!lane.outdated && lane.confirmedAt >= 0 && lane.truncatedTo == null) {
                    explain(
                            lane,
                            error instanceof LogTruncationException truncation
                                    ? truncation.divergentOffsets().get(lane.partition)
                                    : null);
                }
            } catch (KafkaException e) {
                holdOff(lane, e);
            }
            seekBack(lane);
        }
    }

    /** @param divergence where the source says that its log parted from what was read */
    private void explain(Lane lane, @Nullable OffsetAndMetadata divergence) {
        long wanted = lane.readUpTo();
        long beginning = AdminCalls.beginnings(context.source().readingAdmin(), List.of(lane.partition))
                .get(lane.partition);
        if (wanted < beginning) {
            gap(lane, wanted, beginning);
        } else {
            // What the log holds beyond that point may be new, so it is read and not skipped.
            LogPosition to = divergence != null ? LogPosition.of(divergence) : new LogPosition(beginning, null);
            context.losses().sourceTruncated(lane.partition, wanted, to.offset(), divergence != null);
            lane.validated = false;
            lane.truncatedTo = to;
        }
    }

    /** Takes a truncated lane back, once it has delivered all that it had read. */
    void rewindIfDue(Lane lane) {
        LogPosition to = lane.truncatedTo;
        if (to != null && lane.isEmpty() && lane.settled() == lane.readUpTo()) {
            lane.openAt(to);
            seekBack(lane);
        }
    }

    private void gap(Lane lane, long wanted, long beginning) {
        String message = context.losses().sourceGap(lane.partition, wanted, beginning);
        if (feed.onGap() == OnGap.BLOCK) {
            lane.hold(message + ". To go on without them, set on-gap: continue, or move the group's offset.");
        } else {
            lane.readUpTo(beginning);
            lane.epochBefore(beginning, Optional.empty());
        }
    }

    private void denied(TopicAuthorizationException error) {
        lanes.values().stream()
                .filter(lane -> error.unauthorizedTopics().contains(lane.partition.topic()))
                .forEach(lane -> holdOff(lane, error));
    }

    private void holdOff(Lane lane, KafkaException error) {
        if (!lane.held) {
            lane.heldAtSource(context.outage(context.source(), error));
        }
    }
}
