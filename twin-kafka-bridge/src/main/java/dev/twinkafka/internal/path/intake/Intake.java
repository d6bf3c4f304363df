package dev.twinkafka.internal.path.intake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.log.PollBudget;
import dev.twinkafka.internal.path.buffer.BufferedRecord;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.buffer.RecordBuffer;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.support.KafkaLine;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Polls the source, and puts the records into their lanes. */
public final class Intake {

    private static final int BACKLOG_RECORDS = 200;

    private final Route route;
    private final Map<TopicPartition, Lane> lanes;
    private final SourceConsumer consumer;
    private final RecordFeed feed;
    private final Backpressure backpressure;
    private final PositionGuard guard;
    private final BiConsumer<Lane, BufferedRecord> admit;
    private final Predicate<Lane> skipsUnreadable;
    private final RouteErrors errors;
    private final Clock clock;
    /** Lanes whose fetched data the consumer is being made to drop. */
    private final Set<Lane> discarding = new HashSet<>();

    public Intake(
            Route route,
            Map<TopicPartition, Lane> lanes,
            SourceConsumer consumer,
            RecordFeed feed,
            Throttle throttle,
            PositionGuard guard,
            BiConsumer<Lane, BufferedRecord> admit,
            Predicate<Lane> skipsUnreadable,
            RouteErrors errors,
            Clock clock) {
        this.route = route;
        this.lanes = lanes;
        this.consumer = consumer;
        this.feed = feed;
        this.guard = guard;
        this.admit = admit;
        this.skipsUnreadable = skipsUnreadable;
        this.errors = errors;
        this.clock = clock;
        this.backpressure = new Backpressure(consumer.client(), feed, throttle, route.limits());
    }

    /**
     * Polls if there is room, and else waits. Returns whether anything was read.
     *
     * @param mayFetch false to poll only so as to stay in the group
     */
    public boolean read(Duration timeout, boolean mayFetch) {
        guard.validate(lanes);
        for (Lane lane : lanes.values()) {
            if (lane.held() && lane.drained() && skipsUnreadable.test(lane)) {
                guard.seek(lane);
            }
        }
        if (backpressure.allowsPoll(lanes.values(), mayFetch, clock.monotonicTime())) {
            return poll(timeout);
        }
        LockSupport.parkNanos(timeout.toNanos());
        return false;
    }

    private boolean poll(Duration timeout) {
        ConsumerRecords<byte[], byte[]> records;
        Map<TopicPartition, OffsetAndMetadata> next;
        try {
            consumer.budget().allow(route.limits().maxBufferBytes() / 2);
            next = KafkaLine.KAFKA_4 || !discarding.isEmpty() ? Map.of() : passedUnseen();
            records = next.isEmpty() ? consumer.client().poll(timeout) : ConsumerRecords.empty();
        } catch (OffsetOutOfRangeException e) {
            guard.outOfRange(e, lanes.values().stream().filter(this::isOpen));
            return true;
        } catch (TopicAuthorizationException e) {
            guard.denied(e, lanes.values());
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
            guard.waitForSource(lane, e);
            return discardFetched(lane);
        } catch (OutOfMemoryError e) {
            Lane lane = tooLargeForHeap().orElseThrow(() -> e);
            refuse(lane, lane.records().readUpTo(), "is too large for the heap after decompression");
            return discardFetched(lane);
        }
        return accept(records, next.isEmpty() ? KafkaLine.nextOffsets(records) : next);
    }

    /**
     * Where Kafka 3's consumer has gone past transaction markers and aborted records, which its polls do not say. It is
     * asked with no records in hand, since it may fail as a poll does.
     */
    private Map<TopicPartition, OffsetAndMetadata> passedUnseen() {
        Map<TopicPartition, OffsetAndMetadata> passed = new HashMap<>();
        Set<TopicPartition> paused = consumer.client().paused();
        for (Lane lane : lanes.values()) {
            if (isOpen(lane) && !lane.held() && !paused.contains(lane.partition())) {
                long position = positionOf(lane);
                if (Math.min(position, feed.limit(lane.partition()))
                        > lane.records().readUpTo()) {
                    passed.put(lane.partition(), new OffsetAndMetadata(position));
                }
            }
        }
        return passed;
    }

    private long positionOf(Lane lane) {
        try {
            return consumer.client().position(lane.partition(), Duration.ZERO);
        } catch (TimeoutException notYetValidated) {
            return -1;
        }
    }

    private boolean accept(ConsumerRecords<byte[], byte[]> records, Map<TopicPartition, OffsetAndMetadata> next) {
        if (records.isEmpty() && next.isEmpty()) {
            return false;
        }
        Set<TopicPartition> partitions = new HashSet<>(records.partitions());
        partitions.addAll(next.keySet());
        List<Lane> fed =
                partitions.stream().map(lanes::get).filter(this::isOpen).toList();
        long readAt = System.nanoTime();
        guard.confirmTopics(fed);
        for (Lane lane : fed) {
            // A pause may have come during this very poll.
            if (guard.accepts(lane)
                    && !lane.held()
                    && !backpressure.paused()
                    && prepared(lane, records.records(lane.partition()), readAt)) {
                fill(lane, records.records(lane.partition()), next.get(lane.partition()));
            } else {
                guard.seek(lane);
            }
        }
        return true;
    }

    private boolean prepared(Lane lane, List<ConsumerRecord<byte[], byte[]>> records, long readAt) {
        try {
            feed.prepare(lane, records, readAt);
            return !lane.held();
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            guard.waitForSource(lane, e);
            return false;
        }
    }

    private boolean isOpen(@Nullable Lane lane) {
        return lane != null && lane.positioned() && !discarding.contains(lane);
    }

    private void fill(Lane lane, List<ConsumerRecord<byte[], byte[]>> records, @Nullable OffsetAndMetadata next) {
        long now = clock.monotonicTime();
        long limit = feed.limit(lane.partition());
        long maxRecordBytes = route.limits().maxRecordBytes();
        RecordBuffer buffer = lane.records();
        lane.sourceAnswered();
        buffer.backlog(records.size() >= BACKLOG_RECORDS);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            // The poll's budget has seen every other record.
            if (record.offset() < limit
                    && record.key() == null
                    && record.value() == null
                    && PollBudget.inMemory(record) > maxRecordBytes) {
                refuse(lane, record.offset(), PollBudget.pastLimit(PollBudget.inMemory(record), maxRecordBytes));
                return;
            }
            // Where offsets are missing before a record, a position may stand right at it.
            buffer.epochBefore(
                    record.offset() > buffer.readUpTo() ? record.offset() : record.offset() + 1, record.leaderEpoch());
            BufferedRecord buffered = record.offset() < limit ? feed.bufferedOf(record, lane.topic(), now) : null;
            if (buffered != null) {
                admit.accept(lane, buffered);
            }
        }
        if (!records.isEmpty()) {
            guard.read(lane, records.get(records.size() - 1));
        }
        long readUpTo =
                next != null ? next.offset() : records.get(records.size() - 1).offset() + 1;
        if (next != null) {
            buffer.epochBefore(readUpTo, next.leaderEpoch());
        }
        buffer.readUpTo(Math.min(readUpTo, limit));
    }

    private void refuse(Lane lane, long offset, String why) {
        String message = "The record at " + lane.partition() + "@" + offset + " " + why + ". Raise "
                + route.key("max-record-size") + " and the heap.";
        lane.holdAt(errors.report(Problem.blockedBy(route.id(), lane.partition(), offset, message)));
    }

    /** The consumer keeps offering what it could not read, ahead of all other partitions, until its position is another. */
    private boolean discardFetched(Lane lane) {
        consumer.client().seek(lane.partition(), Long.MAX_VALUE);
        discarding.add(lane);
        try {
            return poll(Duration.ZERO);
        } finally {
            discarding.remove(lane);
            if (lanes.get(lane.partition()) == lane) {
                guard.seek(lane);
            }
        }
    }

    /** Kafka names the partition of a record that it cannot read only in its message. */
    private Optional<Lane> unreadableIn(KafkaException error) {
        return lanes.values().stream()
                .filter(lane -> isOpen(lane)
                        && String.valueOf(error.getMessage()).contains("next record from " + lane.partition() + "."))
                .findFirst();
    }

    /** After running out of memory within a record, the consumer names its partition on the next poll. */
    private Optional<Lane> tooLargeForHeap() {
        try {
            if (consumer.singleRecords()) {
                consumer.client().poll(Duration.ZERO);
            }
            return Optional.empty();
        } catch (KafkaException e) {
            return unreadableIn(e);
        }
    }
}
