package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.history.DoubtfulTopics;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.TargetTopics;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;

/** A route with its two clusters, both of which have answered, for an operation that runs beside no route. */
record RouteClusters(Route route, ClusterPair pair, ControlTopic onSource, ControlTopic onTarget) {

    /** @throws KafkaException if either does not answer */
    static RouteClusters of(Route route, Clusters clusters) {
        PinnedCluster source = new PinnedCluster(clusters.get(route.from()));
        PinnedCluster target = new PinnedCluster(clusters.get(route.to()));
        source.readingAdmin();
        target.writingAdmin();
        ClusterPair pair = new ClusterPair(source, target, List.of());
        if (!pair.distinct()) {
            throw new KafkaException("The " + source.alias() + " and " + target.alias()
                    + " clusters cannot be told apart. Check their addresses");
        }
        return new RouteClusters(route, pair, ControlTopic.of(source), ControlTopic.of(target));
    }

    Cluster source() {
        return pair.source();
    }

    Cluster target() {
        return pair.target();
    }

    /** The route's targets, as its group's offsets remember them. */
    TargetTopics targets() {
        TargetTopics targets = new TargetTopics(route, pair, () -> {});
        targets.pairings()
                .recall(source().readingAdmin()
                        .groups()
                        .committed(route.source().group()));
        return targets;
    }

    /** What a person must settle before the route may copy. */
    List<Problem> conflicts(Backlog backlog) {
        return Stream.concat(
                        backlog.conflict(target()).stream(),
                        DoubtfulTopics.question(route, backlog.view(), source(), target())
                                .map(question -> problem(Problem.Kind.UNSAFE, question + "."))
                                .stream())
                .toList();
    }

    Problem problem(Problem.Kind kind, String cause) {
        return Problem.ofRoute(route.id(), kind, cause, "");
    }

    String named(String text) {
        return problem(Problem.Kind.NOTE, text).message();
    }
}
