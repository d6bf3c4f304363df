package dev.twinkafka.internal.history;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.config.InvalidSettingException;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Finds source partitions that hold MirrorMaker's copies from a route's target, with no line to say where those end. */
public final class UnknownHistory {

    private static final int MAX_LOOKS = 40;

    /** Two busy topics share a millisecond now and then. */
    private static final int ENOUGH_IN_A_ROW = 10;

    private final Route route;
    private final List<Route> routes;
    private final Cluster source;
    private final Cluster target;
    private @Nullable Map<TopicPartition, String> originals;

    /** @param routes all of the application's */
    public UnknownHistory(Route route, List<Route> routes, Cluster source, Cluster target) {
        this.route = route;
        this.routes = routes;
        this.source = source;
        this.target = target;
    }

    /**
     * Why a partition that has no line may not be read from its beginning; null if it may.
     *
     * @param denied whether it may have one that the route may not read
     */
    public @Nullable Problem holding(TopicPartition partition, boolean denied) {
        String targetTopic = route.fixedTarget(partition.topic(), source.alias());
        Route taking = takingOver(partition, targetTopic, denied);
        String original = originals().get(partition);
        if (taking != null && denied) {
            return Problem.blocked("Route " + taking.id() + " took " + partition
                    + " over from MirrorMaker 2, and this route may not read where its copies end. Grant it Read on the topic "
                    + source.settings().controlTopic() + " on the " + source.alias() + " cluster.");
        }
        if (taking != null) {
            return Problem.outage(
                    source,
                    "route " + taking.id() + " has yet to record where MirrorMaker 2's copies end in " + partition);
        }
        // What a takeover's source shares with its target was copied the route's own way.
        boolean takesOver = route.source().start().afterMirrorMaker()
                || route.source().start().oldReset() != null;
        if (denied
                && !takesOver
                && original == null
                && targetTopic != null
                && beginsWithCopies(partition, targetTopic)) {
            return Problem.blocked(partition + " seems to hold MirrorMaker 2's copies from the " + target.alias()
                    + " cluster, and this route may not read where they end. Grant it Read on the topic "
                    + source.settings().controlTopic() + " on the " + source.alias() + " cluster, or set "
                    + route.key("start") + " to an instant. If they were copied the route's own way, Read on "
                    + targetTopic + " on the " + target.alias() + " cluster also shows that.");
        }
        return original == null || !HistoryLines.wouldReturn(route, true, original, targetTopic)
                ? null
                : Problem.blocked(partition + " holds MirrorMaker 2's copies from the " + target.alias()
                        + " cluster, and where they end is not known, so they would be copied back."
                        + " Run the route the other way with start: mirror-maker, and let this one read "
                        + source.settings().controlTopic()
                        + ". Or set " + route.key("start") + " to the instant at which the applications moved.");
    }

    /** Whether MirrorMaker has stored that it copied the route's target into this partition. */
    public boolean cameFromTarget(TopicPartition partition) {
        String original = originals().get(partition);
        return original != null && original.equals(route.fixedTarget(partition.topic(), source.alias()));
    }

    /**
     * A route with the least rights can read neither the line nor MirrorMaker's offsets. But it can ask for the target's
     * timestamps, and MirrorMaker's copies have the same ones and no provenance. Only the target's records tell the direction.
     */
    private boolean beginsWithCopies(TopicPartition partition, String targetTopic) {
        TopicPartition other = new TopicPartition(targetTopic, partition.partition());
        if (firstAt(source.readingAdmin(), partition, 0).offset() < 0
                || target.writingAdmin()
                        .describe(targetTopic)
                        .filter(topic -> other.partition() < topic.partitionCount())
                        .isEmpty()) {
            return false;
        }
        long time = 0;
        long sharedHere = -1;
        long sharedThere = -1;
        int inARow = 0;
        boolean ended = false;
        for (int look = 0; look < MAX_LOOKS && inARow < ENOUGH_IN_A_ROW; look++) {
            ListOffsetsResultInfo there = firstAt(target.writingAdmin(), other, time);
            ListOffsetsResultInfo here = firstAt(source.readingAdmin(), partition, time);
            ended = here.offset() < 0 || there.offset() < 0;
            if (ended) {
                break;
            }
            boolean same = here.timestamp() == there.timestamp();
            sharedHere = inARow == 0 ? here.offset() : sharedHere;
            sharedThere = inARow == 0 ? there.offset() : sharedThere;
            inARow = same ? inARow + 1 : 0;
            time = same ? here.timestamp() + 1 : Math.max(here.timestamp(), there.timestamp());
        }
        return inARow >= (ended ? 1 : ENOUGH_IN_A_ROW)
                && provenanceAt(source, partition, sharedHere, sharedHere + 1) == null
                && !isCopyOf(partition, other, sharedThere);
    }

    /** False also if the route may not read its target. */
    private boolean isCopyOf(TopicPartition partition, TopicPartition other, long offset) {
        try {
            // The record at the offset may be of an aborted transaction.
            Provenance copy =
                    provenanceAt(target, other, offset, target.writingAdmin().stableEnd(other));
            return copy != null && copy.log().place().equals(TopicLocation.of(source, partition.topic()));
        } catch (AuthorizationException | InvalidSettingException e) {
            return false;
        }
    }

    private static ListOffsetsResultInfo firstAt(AdminCalls admin, TopicPartition partition, long time) {
        return admin.search(List.of(partition), OffsetSpec.forTimestamp(time)).get(partition);
    }

    /** That of the first record between two offsets. */
    private @Nullable Provenance provenanceAt(Cluster cluster, TopicPartition partition, long from, long end) {
        try (PartitionReader reader =
                RestoredHeaders.reader(cluster, "twin-kafka-history-" + Uuid.randomUuid(), route)) {
            return reader.cursor(partition, from, end).stream()
                    .findFirst()
                    .map(Provenance::of)
                    .orElse(null);
        }
    }

    /** A route of this application that is about to draw the line, or may have drawn one. */
    private @Nullable Route takingOver(TopicPartition partition, @Nullable String targetTopic, boolean evenIfBegun) {
        for (Route other : routes) {
            if (!other.source().start().afterMirrorMaker()
                    || !other.from().equals(route.to())
                    || !other.to().equals(route.from())) {
                continue;
            }
            for (String original : Stream.of(partition.topic(), targetTopic)
                    .filter(Objects::nonNull)
                    .toList()) {
                TopicPartition its = new TopicPartition(original, partition.partition());
                if (other.source().topics().includes(original)
                        && partition.topic().equals(other.fixedTarget(original, target.alias()))
                        && target.readingAdmin()
                                .describe(original)
                                .filter(topic -> topic.partitions(other.source().partitions())
                                        .contains(its))
                                .isPresent()
                        && (evenIfBegun
                                || !target.readingAdmin()
                                        .groups()
                                        .committed(other.source().group())
                                        .containsKey(its))) {
                    return other;
                }
            }
        }
        return null;
    }

    /** The original topic of each partition that MirrorMaker has written here, under either of its naming policies. */
    private Map<TopicPartition, String> originals() {
        if (originals == null) {
            originals = storedByMirrorMaker();
        }
        return originals;
    }

    private Map<TopicPartition, String> storedByMirrorMaker() {
        Map<TopicPartition, String> found = new HashMap<>();
        String alias = target.alias();
        Set<TopicPartition> copied;
        try {
            copied = new MirrorMakerOffsets(source, MirrorMakerOffsets.defaultTopic(alias), null, null, route.limits())
                    .lastCopied()
                    .keySet();
        } catch (TopicAuthorizationException e) {
            // The least rights do not cover that topic, and a route that has only those still runs.
            return found;
        }
        if (!copied.isEmpty()) {
            Map<String, String> renamed = new HashMap<>();
            source.readingAdmin().topicNames().stream()
                    .filter(name -> name.matches(Pattern.quote(alias) + "[._-].+"))
                    .forEach(name -> renamed.put(name.substring(alias.length()).replaceFirst("^[._-]+", ""), name));
            copied.forEach(partition -> found.put(
                    new TopicPartition(
                            renamed.getOrDefault(partition.topic(), partition.topic()), partition.partition()),
                    partition.topic()));
        }
        return found;
    }
}
