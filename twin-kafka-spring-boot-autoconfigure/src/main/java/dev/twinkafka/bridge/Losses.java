package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.LastCopy;
import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.TargetEvents;
import dev.twinkafka.route.Route;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Counts and reports what a route's clusters have lost. Each loss counts once, however often it is found. */
final class Losses {

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final RouteMetrics metrics;

    private final Notices notices;

    private final Map<TopicPartition, Long> uncopiedCountedUpTo = new ConcurrentHashMap<>();

    private final Map<TopicPartition, Long> copiesCountedUpTo = new ConcurrentHashMap<>();

    Losses(Route route, Cluster source, Cluster target, RouteMetrics metrics, Notices notices) {
        this.route = route;
        this.source = source;
        this.target = target;
        this.metrics = metrics;
        this.notices = notices;
    }

    String sourceGap(TopicPartition partition, long from, long to) {
        count(uncopiedCountedUpTo, partition, from, to);
        return warn(
                "gap " + partition,
                (to - from) + " records of " + partition + " (offsets " + from + " to " + (to - 1)
                        + ") were deleted before they were copied");
    }

    /** @param exact whether the source could say where its log parted from what was read */
    void sourceTruncated(TopicPartition partition, long position, long to, boolean exact) {
        warn(
                "truncated " + partition,
                exact
                        ? partition + " was truncated on the source from offset " + position + " to " + to
                                + ", and is read on from there. The target keeps its copies of the records that were cut"
                        : partition + " does not lead up to offset " + position
                                + ", as after a truncation, and the source cannot say where it was cut; reading again from "
                                + to);
    }

    void sourceRecreated(SourceTopic topic) {
        Stream.of(uncopiedCountedUpTo, copiesCountedUpTo)
                .forEach(counted ->
                        counted.keySet().removeIf(partition -> partition.topic().equals(topic.name())));
        warn(
                "recreated " + topic.name(),
                "the topic " + topic.name() + " was deleted and made again (its id is now " + topic.id()
                        + "), so it is read from its new beginning");
    }

    String targetTruncated(TopicPartition partition, TargetLoss.Found loss) {
        LastCopy copy = loss.copy();
        count(copiesCountedUpTo, partition, Math.max(0, loss.sourceOffset() - copy.lost()), loss.sourceOffset());
        return warn(
                "lost " + copy.partition().topic(),
                copy.partition() + " on the " + target.alias() + " cluster was truncated from offset " + copy.end()
                        + " to " + (copy.end() - copy.lost()) + ", with copies of " + partition
                        + " that it had acknowledged");
    }

    /** See {@link TargetEvents#targetDeleted}. */
    Optional<String> targetDeleted(SourceTopic topic, String name) {
        Map<TopicPartition, OffsetAndMetadata> copied =
                AdminCalls.committed(source.readingAdmin(), route.source().group());
        copied.keySet().retainAll(Set.copyOf(topic.partitions(route.source().partitions())));
        Map<TopicPartition, Long> beginnings =
                AdminCalls.beginnings(source.readingAdmin(), copied.keySet()).all();
        // A topic that a broker made again for the producer may already hold the latest copies. It is looked
        // for after the offsets, so that it has all that they cover.
        SourceTopic replacement = AdminCalls.describe(target.writingAdmin(), List.of(name))
                .found()
                .get(name);
        Map<TopicPartition, LogPosition> kept = AdminCalls.ends(
                        target.writingAdmin(), replacement == null ? List.of() : replacement.partitions(List.of()))
                .all();
        long lost = 0;
        for (Map.Entry<TopicPartition, OffsetAndMetadata> position : copied.entrySet()) {
            long from = requireNonNull(beginnings.get(position.getKey()));
            LogPosition end =
                    kept.get(new TopicPartition(name, position.getKey().partition()));
            long copiedUpTo = position.getValue().offset();
            long to = end == null || end.offset() >= copiedUpTo - from ? copiedUpTo : copiedUpTo - end.offset();
            count(copiesCountedUpTo, position.getKey(), from, to);
            lost += Math.max(0, to - from);
        }
        return lost == 0
                ? Optional.empty()
                : Optional.of(warn(
                        "lost " + name,
                        "the topic " + name + " was deleted on the " + target.alias()
                                + " cluster, with the copies of up to " + lost + " records that " + topic.name()
                                + " still holds"));
    }

    private void count(Map<TopicPartition, Long> countedUpTo, TopicPartition partition, long from, long to) {
        countedUpTo.compute(partition, (key, counted) -> {
            long already = requireNonNullElse(counted, from);
            metrics.missed(Math.max(0, to - Math.max(from, already)));
            return Math.max(to, already);
        });
    }

    private String warn(String key, String message) {
        notices.warn(key, message);
        return message;
    }
}
