package dev.twinkafka.internal.topic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.checkpoint.LastCopy;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.RouteMetrics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Counts and reports what a route's clusters have lost. Each loss counts once, however often it is found. */
public final class Losses {

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final RouteMetrics metrics;

    private final Notices notices;

    private final Map<TopicPartition, Long> uncopiedCountedUpTo = new ConcurrentHashMap<>();

    private final Map<TopicPartition, Long> copiesCountedUpTo = new ConcurrentHashMap<>();

    public Losses(Route route, ClusterPair clusters, RouteMetrics metrics, Notices notices) {
        this.route = route;
        this.source = clusters.source();
        this.target = clusters.target();
        this.metrics = metrics;
        this.notices = notices;
    }

    public String sourceGap(TopicPartition partition, long from, long to) {
        count(uncopiedCountedUpTo, partition, from, to);
        return warn(
                "gap " + partition,
                (to - from) + " records of " + partition + " (offsets " + from + " to " + (to - 1)
                        + ") were deleted before they were copied");
    }

    /** @param exact whether the source could say where its log parted from what was read */
    public void sourceTruncated(TopicPartition partition, long position, long to, boolean exact) {
        warn(
                "truncated " + partition,
                exact
                        ? partition + " was truncated on the source from offset " + position + " to " + to
                                + ", and is read on from there. The target keeps its copies of the records that were cut"
                        : partition + " does not lead up to offset " + position
                                + ", as after a truncation, and the source cannot say where it was cut; reading again from "
                                + to);
    }

    public void sourceRecreated(TopicInfo topic) {
        Stream.of(uncopiedCountedUpTo, copiesCountedUpTo)
                .forEach(counted ->
                        counted.keySet().removeIf(partition -> partition.topic().equals(topic.name())));
        warn(
                "recreated " + topic.name(),
                "the topic " + topic.name() + " was deleted and made again (its id is now " + topic.id()
                        + "), so it is read from its new beginning");
    }

    /** Whether a copy's topic is gone, which {@link #targetDeleted} reports. It then ends early too, if it was made again. */
    public boolean wasDeleted(LastCopy copy) {
        return !copy.isIn(target.writingAdmin()
                .describe(List.of(copy.partition().topic()))
                .all()
                .get(copy.partition().topic()));
    }

    /** @param sourceOffset the lost copies are of records below it */
    public String targetTruncated(TopicPartition partition, LastCopy copy, long sourceOffset) {
        count(copiesCountedUpTo, partition, Math.max(0, sourceOffset - copy.lost()), sourceOffset);
        return warn(
                "lost " + copy.partition().topic(),
                copy.partition() + " on the " + target.alias() + " cluster was truncated from offset " + copy.end()
                        + " to " + (copy.end() - copy.lost()) + ", with copies of " + partition
                        + " that it had acknowledged");
    }

    /**
     * Counts and reports the copies that went with a deleted target.
     *
     * @return what was reported; empty if nothing had been copied to it
     * @throws KafkaException if a cluster does not answer
     */
    public Optional<String> targetDeleted(TopicInfo topic, String name) {
        Map<TopicPartition, OffsetAndMetadata> copied =
                source.readingAdmin().committed(route.source().group());
        copied.keySet().retainAll(Set.copyOf(topic.partitions(route.source().partitions())));
        Map<TopicPartition, Long> beginnings =
                source.readingAdmin().beginnings(copied.keySet()).all();
        // A topic that a broker made again for the producer may already hold the latest copies. It is looked
        // for after the offsets, so that it has all that they cover.
        Map<TopicPartition, LogPosition> kept = target.writingAdmin()
                .ends(target.writingAdmin()
                        .describe(name)
                        .map(replacement -> replacement.partitions(List.of()))
                        .orElse(List.of()))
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
