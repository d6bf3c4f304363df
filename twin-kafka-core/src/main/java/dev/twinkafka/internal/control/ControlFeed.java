package dev.twinkafka.internal.control;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.log.CompactedLog.Position;
import dev.twinkafka.internal.support.KafkaLine;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads one cluster's control topic whole, and its heartbeat topic from the last minute on, as they are written. Its
 * owner's heartbeat comes only after all that the control topic held when that was written. One thread runs it.
 */
final class ControlFeed {

    private static final long ESTABLISHED_MS = TimeUnit.SECONDS.toMillis(10);

    private static final Duration LOOK = Duration.ofSeconds(1);

    private final CompactedLog facts;

    private final TopicPartition heartbeats;

    private final ControlLink.Owner owner;

    private final Runnable onLoss;

    private final Map<TopicPartition, Long> next = new HashMap<>();

    /** Where the topics that exist ended when it began with them. */
    private Map<TopicPartition, Position> atStart = Map.of();

    private long began;

    private long lookedAt;

    private volatile @Nullable String error;

    /** @param onLoss is called when a topic has been deleted */
    ControlFeed(CompactedLog facts, CompactedLog heartbeats, ControlLink.Owner owner, Runnable onLoss) {
        this.facts = facts;
        this.heartbeats = heartbeats.partition();
        this.owner = owner;
        this.onLoss = onLoss;
    }

    @Nullable
    String error() {
        return error;
    }

    void run(BooleanSupplier open) {
        while (open.getAsBoolean()) {
            Consumer<byte[], byte[]> consumer = null;
            try {
                look();
                if (next.isEmpty()) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                } else {
                    consumer = facts.newFollower();
                    follow(consumer, open);
                }
            } catch (RuntimeException e) {
                owner.catchingUp(false);
                error = open.getAsBoolean() ? facts.cluster().describe(e) : null;
                LockSupport.parkNanos(open.getAsBoolean() ? ControlLink.AFTER_FAILURE.toNanos() : 0);
            } finally {
                Thread.interrupted();
                if (consumer != null) {
                    KafkaLine.close(consumer, Duration.ZERO);
                }
            }
        }
    }

    /** Returns when the topics are no longer those that it began with. */
    private void follow(Consumer<byte[], byte[]> consumer, BooleanSupplier open) {
        Map<TopicPartition, Position> followed = atStart;
        consumer.assign(next.keySet());
        next.forEach(consumer::seek);
        // By key, since a command that moves several names has a heartbeat under each.
        Map<List<String>, ControlRecord> read = new HashMap<>();
        List<ControlRecord> waiting = List.of();
        long waitsFor = 0;
        while (open.getAsBoolean() && followed == atStart) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(next.size() < 2 ? LOOK.dividedBy(10) : LOOK)) {
                Optional.ofNullable(pass(record)).ifPresent(own -> read.put(own.key(), own));
            }
            next.replaceAll((partition, offset) -> consumer.position(partition, LOOK));
            boolean vouching = !read.isEmpty() && waiting.isEmpty();
            if (vouching || next.size() < 2 || System.nanoTime() - lookedAt >= 2 * LOOK.toNanos()) {
                Position end = look().get(facts.partition());
                if (vouching && end != null) {
                    waiting = List.copyOf(read.values());
                    waitsFor = end.offset();
                    read.clear();
                }
            }
            if (followed == atStart && next.getOrDefault(facts.partition(), -1L) >= waitsFor) {
                waiting.forEach(own -> owner.read(own, false));
                waiting = List.of();
            }
            owner.catchingUp(isBehind());
            error = null;
        }
    }

    private boolean isBehind() {
        return atStart.entrySet().stream()
                .anyMatch(end ->
                        next.getOrDefault(end.getKey(), 0L) < end.getValue().offset());
    }

    /** Gives the owner a record, unless that is its own heartbeat, which is returned. */
    private @Nullable ControlRecord pass(ConsumerRecord<byte[], byte[]> record) {
        TopicPartition partition = new TopicPartition(record.topic(), record.partition());
        next.put(partition, record.offset() + 1);
        long age =
                record.offset() < atStart.getOrDefault(partition, Position.NONE).offset()
                        ? began - record.timestamp()
                        : 0;
        if (age > ESTABLISHED_MS && partition.equals(heartbeats)) {
            owner.established();
        }
        ControlRecord entry = ControlRecord.parse(record.key(), record.value(), record.offset());
        if (entry == null || owner.isOwnHeartbeat(entry)) {
            return entry;
        }
        owner.read(entry, age > Heartbeats.OLD_MS);
        return null;
    }

    /** Returns the ends of the topics that exist, and begins again if they are not the ones that have been read. */
    private Map<TopicPartition, Position> look() {
        AdminCalls admin = facts.cluster().readingAdmin();
        lookedAt = System.nanoTime();
        Map<TopicPartition, Position> ends = CompactedLog.ends(
                admin, admin.describe(List.of(facts.name(), heartbeats.topic())).found());
        boolean lost = !next.keySet().stream()
                .allMatch(partition -> reached(partition).leadsTo(ends.getOrDefault(partition, Position.NONE)));
        if (lost || !ends.keySet().equals(atStart.keySet())) {
            long now = System.currentTimeMillis();
            long end = ends.getOrDefault(heartbeats, Position.NONE).offset();
            long recent = Heartbeats.firstRecent(admin, heartbeats, end);
            if (lost) {
                next.clear();
                owner.lost();
                onLoss.run();
            }
            ends.keySet().forEach(partition -> next.putIfAbsent(partition, partition.equals(heartbeats) ? recent : 0));
            atStart = ends;
            began = now;
        }
        owner.catchingUp(isBehind());
        return ends;
    }

    private Position reached(TopicPartition partition) {
        return new Position(atStart.getOrDefault(partition, Position.NONE).topic(), next.getOrDefault(partition, 0L));
    }
}
