package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** The old MirrorMaker began a partition at its end by default, and committed only those in which it got a record. */
public final class OldMirrorMaker {

    private OldMirrorMaker() {}

    /**
     * Where the partitions begin that it never committed: at the time of the last record that it copied from any other.
     * None once the route has made the group its own.
     */
    public static Map<TopicIdPartition, Long> quietStarts(Route route, SourceView view, Cluster source) {
        AdminCalls admin = source.readingAdmin();
        Map<TopicPartition, OffsetAndMetadata> committed =
                admin.groups().committed(route.source().group());
        List<TopicPartition> all = view.partitions(route.source().partitions());
        List<TopicPartition> quiet = all.stream()
                .filter(partition -> !committed.containsKey(partition))
                .toList();
        List<TopicPartition> its = all.stream().filter(committed::containsKey).toList();
        if (quiet.isEmpty()
                || its.isEmpty()
                || committed.values().stream()
                        .anyMatch(offset -> !offset.metadata().isEmpty())) {
            return Map.of();
        }
        try (PartitionReader reader = new PartitionReader(
                source,
                "twin-kafka-old-mirror-" + Uuid.randomUuid(),
                IsolationLevel.READ_UNCOMMITTED,
                route.limits())) {
            Map<TopicPartition, LogPosition> ends = admin.ends(its).all();
            OptionalLong stopped = its.stream()
                    .flatMap(partition -> {
                        long next = Math.min(
                                requireNonNull(committed.get(partition)).offset(),
                                requireNonNull(ends.get(partition)).offset());
                        return reader.cursor(partition, Math.max(0, next - 1), next).stream();
                    })
                    .mapToLong(ConsumerRecord::timestamp)
                    // A time that is yet to come says nothing of when it was running.
                    .filter(time -> time >= 0 && time <= System.currentTimeMillis())
                    .max();
            Map<TopicIdPartition, Long> starts = new HashMap<>();
            stopped.ifPresent(time -> SourceView.starts(admin, quiet, Start.at(Instant.ofEpochMilli(time)))
                    .forEach((partition, offset) -> starts.put(
                            new TopicIdPartition(
                                    requireNonNull(view.topics().get(partition.topic()))
                                            .id(),
                                    partition),
                            offset)));
            return starts;
        }
    }
}
