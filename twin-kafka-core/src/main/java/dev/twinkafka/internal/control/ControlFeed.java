package dev.twinkafka.internal.control;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads one cluster's control topic whole, and its heartbeat topic from the last minute on, as they are written. Its
 * owner's heartbeat comes only after all that the control topic held when that was written. One thread runs it.
 */
final class ControlFeed {

    private static final long OLD_MS = TimeUnit.MINUTES.toMillis(1);

    private static final long ESTABLISHED_MS = TimeUnit.SECONDS.toMillis(10);

    /** However old, so that the last word of instances that have stopped is heard. */
    private static final long LEAST_HEARTBEATS = 2_000;

    /** A writer whose clock is ahead would otherwise make all of its heartbeats recent. */
    private static final long MOST_HEARTBEATS = 100_000;

    private static final Duration LOOK = Duration.ofSeconds(1);

    private final ControlTopic facts;

    private final TopicPartition heartbeats;

    private final ControlLink.Owner owner;

    private final Runnable onLoss;

    private final Map<TopicPartition, Long> next = new HashMap<>();

    private Map<String, TopicInfo> topics = Map.of();

    private Map<TopicPartition, Long> endsAtStart = Map.of();

    private long began;

    private long lookedAt;

    private volatile @Nullable String error;

    /** @param onLoss is called when a topic has been deleted */
    ControlFeed(ControlTopic facts, ControlTopic heartbeats, ControlLink.Owner owner, Runnable onLoss) {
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
                    consumer = facts.newConsumer();
                    follow(consumer, open);
                }
            } catch (RuntimeException e) {
                owner.catchingUp(false);
                error = open.getAsBoolean() ? facts.cluster().describe(e) : null;
                LockSupport.parkNanos(open.getAsBoolean() ? ControlLink.AFTER_FAILURE.toNanos() : 0);
            } finally {
                Thread.interrupted();
                if (consumer != null) {
                    consumer.close(CloseOptions.timeout(Duration.ZERO));
                }
            }
        }
    }

    /** Returns when the topics are no longer those that it began with. */
    private void follow(Consumer<byte[], byte[]> consumer, BooleanSupplier open) {
        Map<String, TopicInfo> followed = topics;
        consumer.assign(next.keySet());
        next.forEach(consumer::seek);
        ControlRecord read = null;
        ControlRecord waiting = null;
        long waitsFor = 0;
        while (open.getAsBoolean() && followed == topics) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(next.size() < 2 ? LOOK.dividedBy(10) : LOOK)) {
                ControlRecord own = pass(record);
                read = own != null ? own : read;
            }
            next.replaceAll((partition, offset) -> consumer.position(partition, LOOK));
            boolean vouching = read != null && waiting == null;
            if (vouching || next.size() < 2 || System.nanoTime() - lookedAt >= 2 * LOOK.toNanos()) {
                Long end = look().get(facts.partition());
                if (vouching && end != null) {
                    waiting = read;
                    waitsFor = end;
                    read = null;
                }
            }
            if (waiting != null && followed == topics && next.getOrDefault(facts.partition(), -1L) >= waitsFor) {
                owner.read(waiting, false);
                waiting = null;
            }
            owner.catchingUp(isBehind());
            error = null;
        }
    }

    private boolean isBehind() {
        return endsAtStart.entrySet().stream().anyMatch(end -> next.getOrDefault(end.getKey(), 0L) < end.getValue());
    }

    /** Gives the owner a record, unless that is its own heartbeat, which is returned. */
    private @Nullable ControlRecord pass(ConsumerRecord<byte[], byte[]> record) {
        TopicPartition partition = new TopicPartition(record.topic(), record.partition());
        next.put(partition, record.offset() + 1);
        long age = record.offset() < endsAtStart.getOrDefault(partition, 0L) ? began - record.timestamp() : 0;
        if (age > ESTABLISHED_MS && partition.equals(heartbeats)) {
            owner.established();
        }
        ControlRecord entry = ControlRecord.parse(record.key(), record.value(), record.offset());
        if (entry == null || owner.isOwnHeartbeat(entry)) {
            return entry;
        }
        owner.read(entry, age > OLD_MS);
        return null;
    }

    /** Returns the ends of the topics that exist, and begins again if they are not the ones that have been read. */
    private Map<TopicPartition, Long> look() {
        AdminCalls admin = facts.cluster().readingAdmin();
        lookedAt = System.nanoTime();
        Map<String, TopicInfo> found = admin.describe(List.of(facts.partition().topic(), heartbeats.topic()))
                .found();
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.ends(found.keySet().stream()
                        .map(topic -> new TopicPartition(topic, 0))
                        .toList())
                .all()
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        // Brokers without topic ids show a new topic only by its end.
        boolean lost = !found.entrySet().containsAll(topics.entrySet())
                || next.entrySet().stream().anyMatch(each -> each.getValue() > ends.getOrDefault(each.getKey(), 0L));
        if (lost || !found.equals(topics)) {
            long now = System.currentTimeMillis();
            Long end = ends.get(heartbeats);
            long recent = end == null || end <= LEAST_HEARTBEATS
                    ? 0
                    : Math.max(
                            end - MOST_HEARTBEATS,
                            Math.min(end - LEAST_HEARTBEATS, admin.offsetAt(heartbeats, now - OLD_MS, end)));
            if (lost) {
                next.clear();
                owner.lost();
                onLoss.run();
            }
            ends.keySet().forEach(partition -> next.putIfAbsent(partition, partition.equals(heartbeats) ? recent : 0));
            topics = found;
            endsAtStart = ends;
            began = now;
        }
        owner.catchingUp(isBehind());
        return ends;
    }
}
