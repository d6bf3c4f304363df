package dev.twinkafka.internal.control;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.log.PartitionReader;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Reads one cluster's heartbeat topic from the last minute on, and writes nothing. One thread uses it. */
public final class Heartbeats {

    /** @param time by its writer's clock */
    public record Entry(ControlRecord record, long time) {}

    static final long OLD_MS = TimeUnit.MINUTES.toMillis(1);
    /** However old, so that the last word of instances that have stopped is heard. */
    private static final long LEAST = 2_000;
    /** A writer whose clock is ahead would otherwise make all of its heartbeats recent. */
    private static final long MOST = 100_000;

    private static final long MAX_BYTES = 16 << 20;

    private final CompactedLog log;
    private long next = -1;

    public Heartbeats(Cluster cluster) {
        this.log = ControlTopic.logOf(cluster, cluster.settings().heartbeatTopic());
    }

    /** Where a new reader begins. */
    static long firstRecent(AdminCalls admin, TopicPartition partition, long end) {
        return end <= LEAST
                ? 0
                : Math.max(
                        end - MOST,
                        Math.min(end - LEAST, admin.offsetAt(partition, System.currentTimeMillis() - OLD_MS, end)));
    }

    /**
     * Gives what has been written since the last call.
     *
     * @throws org.apache.kafka.common.KafkaException if the cluster does not answer, or the login may not read the topic
     */
    public void readOn(java.util.function.Consumer<Entry> each) {
        AdminCalls admin = log.cluster().readingAdmin();
        long end = CompactedLog.ends(admin, admin.describe(List.of(log.name())).all())
                .getOrDefault(log.partition(), CompactedLog.Position.NONE)
                .offset();
        long from = next < 0 || next > end ? firstRecent(admin, log.partition(), end) : next;
        try (PartitionReader reader = new PartitionReader(
                log.cluster(), log.nextClientId(), IsolationLevel.READ_UNCOMMITTED, MAX_BYTES, MAX_BYTES)) {
            for (ConsumerRecord<byte[], byte[]> record : reader.cursor(log.partition(), from, end)) {
                Optional.ofNullable(ControlRecord.parse(record.key(), record.value(), record.offset()))
                        .ifPresent(entry -> each.accept(new Entry(entry, record.timestamp())));
            }
        }
        next = end;
    }
}
