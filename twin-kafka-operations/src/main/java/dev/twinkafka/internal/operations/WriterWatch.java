package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Tells which topics of one cluster clients write, as against routes, by reading what arrives up to the first record that
 * is no copy. Memory is bounded as a reader's is. One thread uses it.
 */
final class WriterWatch {

    /** What one look at the past may read, over all topics. A topic that has more copies than its share is unknown. */
    private static final long PAST_BYTES = 256 << 20;

    private static final long LEAST_SHARE_BYTES = 1 << 20;
    private static final Duration PAST_TIME = Duration.ofSeconds(15);

    /** A record that is stamped later than this says nothing of when it was written. */
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

    private static final long MAX_RECORD_BYTES = 100 << 20;
    private static final long MAX_BUFFER_BYTES = 16 << 20;

    /** @param unknown why it cannot be told, by topic */
    record Writes(Set<String> written, Map<String, String> unknown) {}

    private final Cluster cluster;
    private final Predicate<String> wanted;
    private final boolean runsExpected;
    private final long beganAt = System.currentTimeMillis();
    private final Map<TopicIdPartition, Long> atBeginning;
    private final Map<TopicIdPartition, Long> readUpTo;
    private final Set<String> written = new TreeSet<>();

    /** Those whose ends were not told at the beginning, so that their new records cannot be told from old ones. */
    private final Map<String, String> missed = new TreeMap<>();

    /**
     * Begins to watch.
     *
     * @param runsExpected whether a route forwards batches to this cluster
     * @throws KafkaException if the cluster does not answer
     */
    WriterWatch(Cluster cluster, Predicate<String> wanted, boolean runsExpected) {
        this.cluster = cluster;
        this.wanted = wanted;
        this.runsExpected = runsExpected;
        this.atBeginning = ends(missed);
        this.readUpTo = new HashMap<>(atBeginning);
    }

    /** What has been written since the watch began, whatever its timestamps. It reads all that has come since the last look. */
    Writes sinceBeginning() {
        Map<String, String> unknown = new TreeMap<>(missed);
        Map<TopicIdPartition, Long> ends = ends(unknown);
        try (PartitionReader reader = reader(
                ends.keySet().stream(), log -> new Range(readUpTo.getOrDefault(log, 0L), ends.getOrDefault(log, 0L)))) {
            ends.forEach((log, end) -> {
                long from = readUpTo.getOrDefault(log, 0L);
                if (from < end
                        && !missed.containsKey(log.topic())
                        && read(reader, log, from, end, record -> true, unknown)) {
                    readUpTo.put(log, end);
                }
            });
        }
        return writes(unknown);
    }

    /** Also what is stamped up to that long before the watch began. */
    Writes since(Duration window) {
        Map<String, String> unknown = new TreeMap<>(sinceBeginning().unknown());
        long earliest = Math.max(0, beganAt - window.toMillis());
        long latest = beganAt + CLOCK_SKEW.toMillis();
        List<TopicIdPartition> logs = atBeginning.keySet().stream()
                .filter(log -> atBeginning.getOrDefault(log, 0L) > 0
                        && !written.contains(log.topic())
                        && !unknown.containsKey(log.topic()))
                .toList();
        Answers<TopicPartition, ListOffsetsResultInfo> starts = cluster.readingAdmin()
                .search(
                        logs.stream().map(TopicIdPartition::topicPartition).toList(),
                        OffsetSpec.forTimestamp(earliest));
        starts.failed().forEach((partition, error) -> unknown.put(partition.topic(), cluster.describe(error)));
        starts.found().values().removeIf(start -> start.offset() < 0);
        Map<String, List<TopicIdPartition>> byTopic = logs.stream()
                .filter(log -> starts.found().containsKey(log.topicPartition()))
                .collect(Collectors.groupingBy(TopicIdPartition::topic));

        long deadline = System.nanoTime() + PAST_TIME.toNanos();
        try (PartitionReader reader = reader(
                byTopic.values().stream().flatMap(List::stream),
                log -> new Range(starts.get(log.topicPartition()).offset(), atBeginning.getOrDefault(log, 0L)))) {
            byTopic.forEach((topic, ofTopic) -> {
                AtomicLong left = new AtomicLong(Math.max(LEAST_SHARE_BYTES, PAST_BYTES / byTopic.size()));
                Predicate<ConsumerRecord<byte[], byte[]>> recent = record -> {
                    if (left.getAndAdd(-PartitionReader.weightOf(record)) < 0 || System.nanoTime() - deadline > 0) {
                        throw new KafkaException("It has more recent copies than can be read in one look");
                    }
                    return record.timestamp() >= earliest && record.timestamp() <= latest;
                };
                ofTopic.forEach(log -> read(
                        reader,
                        log,
                        starts.get(log.topicPartition()).offset(),
                        atBeginning.getOrDefault(log, 0L),
                        recent,
                        unknown));
            });
        }
        return writes(unknown);
    }

    private Writes writes(Map<String, String> unknown) {
        unknown.keySet().removeAll(written);
        return new Writes(new TreeSet<>(written), unknown);
    }

    /** Returns whether the stretch holds no client's record that counts. */
    private boolean read(
            PartitionReader reader,
            TopicIdPartition log,
            long from,
            long end,
            Predicate<ConsumerRecord<byte[], byte[]>> counts,
            Map<String, String> unknown) {
        if (written.contains(log.topic()) || unknown.containsKey(log.topic())) {
            return false;
        }
        try {
            TopicLocation place = TopicLocation.of(cluster, log.topic());
            for (ConsumerRecord<byte[], byte[]> record : reader.cursor(log.topicPartition(), from, end)) {
                if (counts.test(record) && Provenance.ofCopyAt(place, record) == null) {
                    written.add(log.topic());
                    return false;
                }
            }
            return true;
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            reader.close();
            unknown.put(log.topic(), cluster.describe(e));
            return false;
        }
    }

    /** A client whose transaction is open, or was aborted, writes too. */
    private PartitionReader reader(Stream<TopicIdPartition> logs, Function<TopicIdPartition, Range> toRead) {
        String clientId = "twin-kafka-writers-" + Uuid.randomUuid();
        PartitionReader reader = new PartitionReader(
                        cluster, clientId, IsolationLevel.READ_UNCOMMITTED, MAX_RECORD_BYTES, MAX_BUFFER_BYTES)
                .restoring(new RestoredHeaders(cluster, clientId, runsExpected));
        Map<TopicPartition, Range> stretches = new LinkedHashMap<>();
        logs.filter(log -> !written.contains(log.topic()))
                .forEach(log -> stretches.put(log.topicPartition(), toRead.apply(log)));
        reader.expect(stretches);
        return reader;
    }

    /** By topic id, so that a topic that is made again is read from its beginning. */
    private Map<TopicIdPartition, Long> ends(Map<String, String> unknown) {
        AdminCalls admin = cluster.readingAdmin();
        AdminCalls.Described topics =
                admin.describe(admin.topicNames().stream().filter(wanted).toList());
        topics.denied().forEach(topic -> unknown.put(topic, "The login may not describe it"));
        topics.leaderless().forEach(partition -> unknown.put(partition.topic(), partition + " has no leader"));
        if (!cluster.consumerEnabled()) {
            topics.found().keySet().forEach(topic -> unknown.put(topic, "The cluster's consumer is disabled"));
            return Map.of();
        }
        Answers<TopicPartition, LogPosition> answers = admin.ends(topics.found().values().stream()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .filter(partition -> !topics.leaderless().contains(partition))
                .toList());
        answers.failed().forEach((partition, error) -> unknown.put(partition.topic(), cluster.describe(error)));
        Map<TopicIdPartition, Long> ends = new HashMap<>();
        answers.found()
                .forEach((partition, end) -> ends.put(
                        new TopicIdPartition(
                                requireNonNull(topics.found().get(partition.topic()))
                                        .id(),
                                partition),
                        end.offset()));
        return ends;
    }
}
