package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.provenance.TopicPair;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Deletes from the copies of repartition topics what their applications have processed, as Kafka Streams does on the source. */
final class TargetPurge {

    /** It deletes what was due this long ago, so that whoever holds a commit of just now still finds its records. */
    private static final Duration INTERVAL = Duration.ofSeconds(10);

    private record Log(TopicInfo topic, TopicPartition partition) {}

    /** A position on the target, and the commit on the source that it stands for. */
    private record Due(long position, long commit) {}

    private final Cluster source;
    private final Cluster target;
    private final Map<Log, Due> due = new HashMap<>();
    /** Each stays until the source has deleted up to its commit, so that the target lacks nothing that the source has. */
    private final Map<Log, Due> waiting = new HashMap<>();

    private long nextAt = System.nanoTime();
    private List<String> notices = List.of();

    TargetPurge(Cluster source, Cluster target) {
        this.source = source;
        this.target = target;
    }

    void beginRound() {
        due.clear();
    }

    /**
     * Notes how far one application is through a partition.
     *
     * @param position the synced one; 0 where the group runs on the target, or may have yet to read what lies before it
     * @param commit the group's on the source
     * @param copied the route's offset
     */
    void processed(
            TopicPair pair, TopicPartition partition, long position, long commit, @Nullable OffsetAndMetadata copied) {
        // After a kill, the route searches the target from the last copy that it has committed.
        LastCopy last =
                copied == null ? null : OffsetNote.parse(copied.metadata()).lastCopy();
        boolean known =
                last != null && last.isIn(pair.target()) && last.partition().equals(partition) && last.lost() == 0;
        due.merge(
                new Log(pair.target(), partition),
                new Due(last != null && known ? Math.min(position, last.end()) : 0, commit),
                BinaryOperator.minBy(Comparator.comparingLong(Due::position)));
    }

    /** @param last whether no round will follow */
    void endRound(TargetLogs logs, boolean last) {
        if (!last && (due.isEmpty() || System.nanoTime() - nextAt < 0)) {
            return;
        }
        Map<TopicPartition, Long> offsets = new HashMap<>();
        Map<TopicPartition, Long> beginnings = source.readingAdmin()
                .beginnings(due.keySet().stream().map(Log::partition).toList())
                .found();
        waiting.keySet().retainAll(due.keySet());
        due.forEach((log, now) -> {
            long deleted = beginnings.getOrDefault(log.partition(), -1L);
            Due ripe = last && now.commit() <= deleted ? now : waiting.get(log);
            if (ripe == null || ripe.commit() <= deleted || ripe.commit() > now.commit()) {
                waiting.put(log, now);
            }
            long below = ripe == null || ripe.commit() > deleted ? 0 : Math.min(ripe.position(), now.position());
            if (below > 0 && below > logs.boundsOf(log.partition()).beginning()) {
                offsets.put(log.partition(), below);
            }
        });
        nextAt = System.nanoTime() + INTERVAL.toNanos();
        notices = offsets.isEmpty()
                ? List.of()
                : target.writingAdmin().deleteBelow(offsets).failed().entrySet().stream()
                        .map(failure -> notice(failure.getKey().topic(), failure.getValue()))
                        .distinct()
                        .sorted()
                        .toList();
    }

    private String notice(String topic, KafkaException error) {
        return topic + " keeps growing on the " + target.alias()
                + " cluster, since its processed records could not be deleted: "
                + target.describe(error)
                + (error instanceof AuthorizationException ? " Grant the producer's login Delete on it" : "");
    }

    List<String> notices() {
        return notices;
    }
}
