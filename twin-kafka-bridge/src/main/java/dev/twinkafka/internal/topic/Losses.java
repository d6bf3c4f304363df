package dev.twinkafka.internal.topic;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.status.RouteMetrics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Counts and reports what a route's clusters have lost. Each loss counts once, however often it is found. */
public final class Losses {

    private final Route route;

    private final RouteMetrics metrics;

    private final Notices notices;

    private final Map<TopicPartition, Long> uncopiedCountedUpTo = new ConcurrentHashMap<>();

    private final Map<TopicPartition, Long> copiesCountedUpTo = new ConcurrentHashMap<>();

    public Losses(Route route, RouteMetrics metrics, Notices notices) {
        this.route = route;

        this.metrics = metrics;
        this.notices = notices;
    }

    public String sourceGap(TopicPartition partition, long from, long to) {
        count(uncopiedCountedUpTo, partition, from, to);
        return warn(
                "gap " + partition,
                (to - from) + " records of " + partition + " (offsets " + from + " to " + (to - 1)
                        + ") were deleted before they were copied"
                        + (Repartitions.isNamedSo(partition.topic())
                                ? ", and no Kafka Streams application whose group the route may describe has committed them"
                                : ""));
    }

    /** They are no loss: see {@link Repartitions}. */
    public void purged(long offsets) {
        metrics.settled(Outcome.FILTERED, offsets);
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
                "the topic " + topic.name() + " was deleted and made again, so it is read from its new beginning");
    }

    /** Reports that a target lacks the copies of some of a partition's offsets, and counts those as missing. */
    public void copiesLost(TopicPartition partition, String message, long from, long to) {
        count(copiesCountedUpTo, partition, from, to);
        warn("lost " + partition, message);
    }

    /** What to tell someone of records that are gone for good. */
    public static String unaccepted(Route route, TopicPartition partition, CopyState.Gap gap) {
        return "records of " + partition + " between offsets " + gap.from() + " and " + (gap.to() - 1)
                + " are missing on the target, and the source no longer has them"
                + (route.failures().deadLetterTopic() == null
                        ? ""
                        : ", or a truncation may have removed their replayed dead letters")
                + ". To accept that, stop the route and run on the source: "
                + reset(route, only(partition), "--to-current") + " or set " + route.key("on-gap") + " to continue";
    }

    public void stillUnaccepted(TopicPartition partition, CopyState.Gap gap) {
        warn("gap " + partition, unaccepted(route, partition, gap));
    }

    /** A partition as Kafka's tool names it, for a loss that the topic's other partitions do not share. */
    public static String only(TopicPartition partition) {
        return partition.topic() + ":" + partition.partition();
    }

    /** The command that gives offsets to the operator. It drops their notes, and with them each loss. */
    public static String reset(Route route, String topic, String whereTo) {
        return "kafka-consumer-groups.sh --group " + route.source().group() + " --topic " + topic + " --reset-offsets "
                + whereTo + " --execute";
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
