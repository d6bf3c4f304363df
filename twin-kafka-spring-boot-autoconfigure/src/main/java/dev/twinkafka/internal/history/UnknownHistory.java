package dev.twinkafka.internal.history;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Finds source partitions that hold MirrorMaker's copies from a route's target, with no line to say where those end. */
public final class UnknownHistory {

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
        if (originals == null) {
            originals = storedByMirrorMaker();
        }
        Route taking = takingOver(partition, targetTopic, denied);
        String original = originals.get(partition);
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
        return original == null || !HistoryLines.wouldReturn(route, true, original, targetTopic)
                ? null
                : Problem.blocked(partition + " holds MirrorMaker 2's copies from the " + target.alias()
                        + " cluster, and where they end is not known, so they would be copied back."
                        + " Run the route the other way with start: mirror-maker, and let this one read "
                        + source.settings().controlTopic()
                        + ". Or set " + route.key("start") + " to the instant at which the applications moved.");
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
                                        .committed(other.source().group())
                                        .containsKey(its))) {
                    return other;
                }
            }
        }
        return null;
    }

    /** The original topic of each partition that MirrorMaker has written here, under either of its naming policies. */
    private Map<TopicPartition, String> storedByMirrorMaker() {
        Map<TopicPartition, String> found = new HashMap<>();
        String alias = target.alias();
        Set<TopicPartition> copied;
        try {
            copied = MirrorMakerOffsets.read(source, MirrorMakerOffsets.defaultTopic(alias), route.limits())
                    .of(alias)
                    .keySet();
        } catch (TopicAuthorizationException e) {
            // The least rights do not cover that topic, and a route that has only those still runs.
            return found;
        }
        if (!copied.isEmpty()) {
            Map<String, String> renamed = new HashMap<>();
            AdminCalls.get(source.readingAdmin()
                            .client()
                            .listTopics(new ListTopicsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS))
                            .names())
                    .stream()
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
