package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.provenance.ForwardedRun;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The forwarded runs on one cluster, as far as their topic has been read. One thread uses it. */
public final class RunIndex {
    private static final long MAX_ENTRY_BYTES = 16 << 20;

    /** @param storedAt by the clock of whoever began it */
    public record Entry(ForwardedRun run, long storedAt) {}

    private record Log(Uuid topicId, int partition) {}

    private static final TopicPartition PARTITION = new TopicPartition(ForwardedRun.TOPIC, 0);

    private final Cluster cluster;
    private final String clientId;
    private final Map<Log, Map<ForwardedRun.Key, Entry>> runs = new HashMap<>();
    private @Nullable TopicInfo topic;
    private long readUpTo;
    private @Nullable Long askedAt;

    public RunIndex(Cluster cluster, String clientId) {
        this.cluster = cluster;
        this.clientId = clientId + "-runs";
    }

    /**
     * Reads on, unless it has done so since a time. A run is stored before its first batch, so afterwards it knows the
     * run of every batch that was on the cluster then.
     *
     * @throws TopicAuthorizationException if the login may not read the topic, whether or not it exists
     */
    public void refreshSince(long nanoTime) {
        if (askedAt != null && askedAt - nanoTime >= 0) {
            return;
        }
        long began = System.nanoTime();
        AdminCalls admin = cluster.readingAdmin();
        TopicInfo current = admin.describe(List.of(ForwardedRun.TOPIC)).all().get(ForwardedRun.TOPIC);
        if (current != null) {
            long end = admin.ends(List.of(PARTITION)).get(PARTITION).offset();
            readUpTo = current.equals(topic) && end >= readUpTo ? readUpTo : 0;
            topic = current;
            readTo(end);
        }
        askedAt = began;
    }

    private void readTo(long end) {
        try (PartitionReader reader = new PartitionReader(
                cluster, clientId, IsolationLevel.READ_UNCOMMITTED, MAX_ENTRY_BYTES, MAX_ENTRY_BYTES)) {
            reader.cursor(PARTITION, readUpTo, end).stream().forEach(this::apply);
        }
        readUpTo = end;
    }

    private void apply(ConsumerRecord<byte[], byte[]> record) {
        ForwardedRun.Key key = ForwardedRun.Key.parse(record.key());
        if (key != null) {
            ForwardedRun run = ForwardedRun.parse(key, record.value());
            runs.computeIfAbsent(new Log(key.topicId(), key.partition()), log -> new HashMap<>())
                    .compute(key, (same, earlier) -> run == null ? null : new Entry(run, record.timestamp()));
        }
    }

    boolean isEmpty() {
        return runs.isEmpty();
    }

    public Collection<Entry> in(TopicIdPartition partition) {
        return runs.getOrDefault(new Log(partition.topicId(), partition.partition()), Map.of())
                .values();
    }

    public @Nullable ForwardedRun find(ForwardedRun.Key key) {
        Entry entry = runs.getOrDefault(new Log(key.topicId(), key.partition()), Map.of())
                .get(key);
        return entry == null ? null : entry.run();
    }
}
