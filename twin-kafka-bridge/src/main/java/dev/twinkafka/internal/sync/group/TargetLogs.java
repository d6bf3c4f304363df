package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.provenance.TopicPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.LeaderNotAvailableException;
import org.jspecify.annotations.Nullable;

/** The target topics of one round of group sync, and how far each of their partitions can be read. */
final class TargetLogs {

    private final Map<TopicInfo, List<TopicPair>> pairs = new HashMap<>();

    private final Map<TopicInfo, String> absent = new HashMap<>();

    private final Set<TopicPartition> leaderless;

    private final Answers<TopicPartition, Long> beginnings;

    private final Answers<TopicPartition, LogPosition> ends;

    private final Answers<TopicPartition, Long> stableEnds;

    /** @param targets the names of each source topic's targets */
    TargetLogs(Cluster source, Cluster target, Map<TopicInfo, Set<String>> targets) {
        AdminCalls.Described described = target.writingAdmin()
                .describe(targets.values().stream()
                        .flatMap(Set::stream)
                        .distinct()
                        .toList());
        targets.forEach((topic, names) -> names.forEach(name -> {
            TopicInfo copy = described.found().get(name);
            if (copy == null) {
                absent.put(topic, name);
            } else {
                pairs.computeIfAbsent(topic, key -> new ArrayList<>()).add(TopicPair.of(source, topic, target, copy));
            }
        }));
        this.leaderless = described.leaderless();
        List<TopicPartition> partitions = described.found().values().stream()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .filter(partition -> !leaderless.contains(partition))
                .toList();
        AdminCalls admin = target.readingAdmin();
        this.beginnings = admin.beginnings(partitions);
        // Without a second wait for those that did not answer. The stable ends come last, so that only a transaction
        // which was open all along leaves them lower.
        this.ends = admin.ends(beginnings.found().keySet());
        this.stableEnds = admin.stableEnds(ends.found().keySet());
    }

    /** Waits a while for the transactions that were open when the ends were asked for. Later ones do not matter. */
    void awaitTransactions(AdminCalls admin, Duration limit) {
        long until = System.nanoTime() + limit.toNanos();
        for (List<TopicPartition> open = hidden(); !open.isEmpty() && System.nanoTime() - until < 0; open = hidden()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            stableEnds.found().putAll(admin.stableEnds(open).all());
        }
    }

    private List<TopicPartition> hidden() {
        return stableEnds.found().keySet().stream()
                .filter(partition -> boundsOf(partition).endsEarly())
                .toList();
    }

    List<TopicPair> pairsOf(TopicInfo topic) {
        return pairs.getOrDefault(topic, List.of());
    }

    /** A target of the topic that does not exist or may not be seen. */
    @Nullable
    String absentTargetOf(TopicInfo topic) {
        return absent.get(topic);
    }

    /** @param end before the first open transaction */
    record Bounds(long beginning, long end, LogPosition highWatermark) {

        boolean endsEarly() {
            return end < highWatermark.offset();
        }
    }

    /** @throws KafkaException if the partition did not answer */
    Bounds boundsOf(TopicPartition partition) {
        if (leaderless.contains(partition)) {
            throw new LeaderNotAvailableException("it has no leader");
        }
        long beginning = beginnings.get(partition);
        LogPosition highWatermark = ends.get(partition);
        return new Bounds(beginning, stableEnds.get(partition), highWatermark);
    }
}
