package dev.twinkafka.internal.topic;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.log.CompactedLog;
import dev.twinkafka.internal.log.LogReader;
import dev.twinkafka.internal.provenance.ForwardedRun;
import dev.twinkafka.internal.support.BoundedCache;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The forwarded runs on one cluster, as far as their topic has been read. One thread uses it. */
public final class RunIndex {
    /**
     * How long a reader may go on believing that a partition has no runs. A partition's first run waits for longer than
     * this after it is stored, so that readers need not ask with every poll.
     */
    public static final Duration LEASE = Duration.ofSeconds(1);

    /** Every reader holds all of a cluster's runs, so no run begins beyond this many. */
    public static final int MAX_RUNS = 100_000;

    private static final long FAILURE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** @param storedAt by the clock of whoever began it */
    public record Entry(ForwardedRun run, long storedAt) {}

    private record CopiesIn(Uuid topicId, int partition) {}

    private final CompactedLog log;
    private final LogReader reader;
    private final Map<CopiesIn, Map<ForwardedRun.Key, Entry>> runs = new HashMap<>();
    private final BoundedCache<ForwardedRun.Key, Boolean> otherWriters =
            new BoundedCache<>(MAX_RUNS, Duration.ofMinutes(1));

    private @Nullable Long askedAt;
    private @Nullable KafkaException failure;
    private long failedAt;

    public RunIndex(Cluster cluster, String clientId) {
        this.log = new CompactedLog(cluster, cluster.settings().runsTopic(), clientId + "-runs");
        // A run stays true of its copies when its entry is lost.
        this.reader = new LogReader(log, this::apply, () -> {});
    }

    public CompactedLog log() {
        return log;
    }

    /**
     * Reads on, unless it has done so since a time. A failure is repeated for a while, so that lanes do not time out in turn.
     *
     * @throws KafkaException also if the login may not read the topic, whether or not it exists
     */
    public void refreshSince(long nanoTime) {
        if (askedAt != null && askedAt - nanoTime >= 0) {
            return;
        }
        long began = System.nanoTime();
        if (failure != null && began - failedAt < FAILURE_NANOS) {
            throw failure;
        }
        try {
            reader.readToEnd(false);
            askedAt = began;
        } catch (KafkaException e) {
            failure = e;
            failedAt = System.nanoTime();
            throw e;
        }
    }

    private void apply(ConsumerRecord<byte[], byte[]> record) {
        ForwardedRun.Key key = ForwardedRun.Key.parse(record.key());
        if (key != null) {
            ForwardedRun run = ForwardedRun.parse(key, record.value());
            runs.computeIfAbsent(new CopiesIn(key.topicId(), key.partition()), first -> new HashMap<>())
                    .compute(
                            key,
                            (same, earlier) -> run != null
                                    ? new Entry(run, record.timestamp())
                                    : record.value() == null ? null : earlier);
        }
    }

    /** Whether the topic has been seen, even if it may not be read. */
    boolean exists() {
        return reader.hasSeenTopic();
    }

    boolean isEmpty() {
        return runs.isEmpty();
    }

    public int size() {
        return runs.values().stream().mapToInt(Map::size).sum();
    }

    public Collection<Entry> in(TopicIdPartition partition) {
        return runs.getOrDefault(new CopiesIn(partition.topicId(), partition.partition()), Map.of())
                .values();
    }

    /**
     * The run of a batch; null if another producer wrote it. A run is stored before its first batch, so one look settles it.
     *
     * @param readAt a {@link System#nanoTime} after the batch was fetched
     */
    public @Nullable ForwardedRun runOf(ForwardedRun.Key writer, long readAt) {
        if (writer.producerId() >= 0 && find(writer) == null && otherWriters.getIfPresent(writer) == null) {
            refreshSince(readAt);
            otherWriters.put(writer, true);
        }
        return find(writer);
    }

    private @Nullable ForwardedRun find(ForwardedRun.Key key) {
        Entry entry = runs.getOrDefault(new CopiesIn(key.topicId(), key.partition()), Map.of())
                .get(key);
        return entry == null ? null : entry.run();
    }
}
