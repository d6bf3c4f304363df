package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.switchover.Switchover;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Who uses which cluster, as {@link UsageWatch} found it.
 *
 * @param sites the clusters that answered, in the order of the configuration
 * @param compacted the compacted topics among those that a route copies under their own name and that may be written on both its clusters
 * @param gaps what could not be found out
 */
public record Usage(List<Name> names, List<Site> sites, Set<String> compacted, List<Problem> gaps) {

    static final Usage NONE = new Usage(List.of(), List.of(), Set.of(), List.of());

    /**
     * A switchover's name.
     *
     * @param activeCluster its alias; null where it is none of those that answered
     * @param groups those of its running instances
     * @param outdated the ids of those that run an older release
     */
    public record Name(
            String name,
            @Nullable String activeCluster,
            long epoch,
            boolean moving,
            List<Switchover.Instance> instances,
            Set<String> groups,
            List<String> outdated) {}

    /**
     * @param groups without the routes' own
     * @param topics without twin-kafka's own
     * @param holding the partitions of those topics that hold records
     */
    record Site(
            ClusterName name,
            String alias,
            List<GroupSurvey.Group> groups,
            Set<String> topics,
            Set<TopicPartition> holding,
            WriterWatch.Writes writes) {

        boolean mayBeWritten(String topic) {
            return writes.written().contains(topic) || writes.unknown().containsKey(topic);
        }
    }

    /**
     * Those that the clusters that answer know of.
     *
     * @throws KafkaException if none answers, or they do not tell
     */
    public static List<Name> names(List<Route> routes, Clusters clusters) {
        Usage usage =
                new UsageWatch(routes, ClusterState.inService(routes, clusters), cluster -> false).look(Duration.ZERO);
        if (usage.names().isEmpty() && !usage.gaps().isEmpty()) {
            throw new KafkaException(usage.gaps().get(0).message());
        }
        return usage.names();
    }

    Optional<Site> site(ClusterName cluster) {
        return sites.stream().filter(site -> site.name().equals(cluster)).findFirst();
    }

    /** The route's topics that keep their name, and that clients may be writing on both its clusters, and do on one. */
    Stream<String> writtenOnBoth(Route route) {
        return site(route.from()).stream()
                .flatMap(source -> site(route.to()).stream()
                        .flatMap(target -> Stream.concat(
                                        source.writes().written().stream(), target.writes().written().stream())
                                .distinct()
                                .filter(topic -> source.mayBeWritten(topic) && target.mayBeWritten(topic))
                                .filter(topic -> route.source().topics().includes(topic)
                                        && topic.equals(route.fixedTarget(topic, source.alias())))));
    }

    /** A compacted topic that is written on both clusters can end with another last value for a key on each. */
    List<Problem> splitTopics(Route route) {
        List<Site> both = sites.stream()
                .filter(site -> List.of(route.from(), route.to()).contains(site.name()))
                .toList();
        return writtenOnBoth(route)
                .filter(compacted::contains)
                .map(topic -> both.stream()
                        .filter(site -> site.writes().unknown().containsKey(topic))
                        .findFirst()
                        .map(site -> Problem.unknown(
                                new Subject.OfTopic(topic),
                                "It is not known whether the compacted topic " + topic
                                        + " is also being written on the " + site.alias() + " cluster: "
                                        + site.writes().unknown().get(topic) + "."))
                        .orElseGet(() -> Problem.unsafe(
                                new Subject.OfTopic(topic),
                                "The compacted topic " + topic + " is being written on both "
                                        + both.stream().map(Site::alias).collect(Collectors.joining(" and "))
                                        + ", so each can end with another last value for a key.",
                                "Move all its writers to one cluster.")))
                .toList();
    }
}
