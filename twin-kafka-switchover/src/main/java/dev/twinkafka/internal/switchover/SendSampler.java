package dev.twinkafka.internal.switchover;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.switchover.clients.FollowingClients;
import dev.twinkafka.internal.switchover.protocol.Sample;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** Notes for a moment where an instance's sends land, so that the check of a move can tell whether anyone else writes there. */
final class SendSampler implements AutoCloseable {

    private static final Duration WINDOW = Duration.ofSeconds(1);
    /** For all partitions together, since they go into one record. */
    private static final int MAX_RANGES = 10_000;

    private final FollowingClients clients;
    private final boolean onStandby;
    private final Queue<Future<RecordMetadata>> sends = new ConcurrentLinkedQueue<>();
    private Map<TopicPartition, Long> beginnings = Map.of();
    private long until;

    SendSampler(FollowingClients clients, boolean onStandby) {
        this.clients = clients;
        this.onStandby = onStandby;
    }

    void begin(Set<String> topics) {
        clients.noteSendsIn(sends);
        clients.flush(onStandby);
        beginnings = admin().endOffsets(admin().describe(topics).found().values().stream()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .toList());
        beginnings.replaceAll(
                (partition, end) -> Math.max(end, clients.acknowledged().getOrDefault(partition, 0L)));
        until = System.nanoTime() + WINDOW.toNanos();
    }

    Map<TopicPartition, Sample> finish() throws InterruptedException {
        if (beginnings.isEmpty()) {
            return Map.of();
        }
        TimeUnit.NANOSECONDS.sleep(until - System.nanoTime());
        Map<TopicPartition, Long> ends = admin().endOffsets(beginnings.keySet());
        clients.flush(onStandby);
        close();
        Map<TopicPartition, OffsetRanges> own = new HashMap<>();
        for (Future<RecordMetadata> send : sends) {
            try {
                RecordMetadata record = send.get();
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                // With acks=0 it could be any record.
                own.computeIfAbsent(partition, key -> new OffsetRanges())
                        .add(
                                record.hasOffset()
                                        ? new Range(record.offset(), record.offset() + 1)
                                        : new Range(0, Long.MAX_VALUE));
            } catch (ExecutionException failed) {
                // It may have been written all the same, anywhere.
                ends.replaceAll((partition, end) -> 0L);
            }
        }
        int most = Math.max(1, MAX_RANGES / Math.max(1, own.size()));
        Map<TopicPartition, Sample> samples = new HashMap<>();
        beginnings.forEach((partition, from) -> {
            List<Range> ranges = own.getOrDefault(partition, new OffsetRanges()).ranges();
            long to = Math.min(
                    requireNonNull(ends.get(partition)),
                    ranges.size() > most ? ranges.get(most).from() : Long.MAX_VALUE);
            samples.put(
                    partition,
                    new Sample(new Range(from, to), ranges.stream().limit(most).toList()));
        });
        return samples;
    }

    private AdminCalls admin() {
        return clients.cluster(onStandby).writingAdmin();
    }

    @Override
    public void close() {
        clients.stopNotingSendsIn(sends);
    }
}
