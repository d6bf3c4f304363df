package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.operations.verify.Comparison;
import dev.twinkafka.internal.operations.verify.Verifier;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.topic.SourceView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Each route's topics, compared with their copies. */
public record Verification(Map<String, List<Comparison>> routes, Map<String, String> notCompared, List<String> errors) {

    /** @param since the time of the earliest records to compare; null for all */
    public static Verification of(List<Route> routes, Clusters clusters, @Nullable Instant since) {
        Verification result = new Verification(
                new TreeMap<>(),
                new TreeMap<>(),
                new ArrayList<>(Problem.messages(ClusterState.problems(ClusterState.of(routes, clusters)))));
        if (result.errors.isEmpty()) {
            routes.forEach(route -> result.add(route, clusters, since));
        }
        if (result.errors.isEmpty() && result.routes.values().stream().allMatch(List::isEmpty)) {
            result.errors.add("Nothing was compared.");
        }
        return result;
    }

    private void add(Route route, Clusters clusters, @Nullable Instant since) {
        String obstacle = clusters.get(route.to()).consumerEnabled()
                ? Verifier.obstacle(route)
                : route.to().key("kafka.consumer.enabled") + " is false, so its target cannot be read";
        if (obstacle != null) {
            notCompared.put(route.id(), obstacle);
            return;
        }
        Cluster source = clusters.get(route.from());
        Cluster target = clusters.get(route.to());
        try (Verifier verifier = new Verifier(route, clusters, CatchUp.TIMEOUT, since)) {
            SourceView view = Backlog.viewOf(route, source);
            errors.addAll(Problem.messages(Backlog.absences(route, view)));
            List<Comparison> comparisons = new ArrayList<>();
            routes.put(route.id(), comparisons);
            for (TopicInfo topic : view.topics().values()) {
                try {
                    comparisons.add(verifier.compare(topic));
                } catch (KafkaException e) {
                    errors.add("Route " + route.id() + ": " + topic.name() + " was not compared: "
                            + source.describe(e, target));
                    // Where a whole cluster has gone, each further topic would only time out too.
                    if (!ClusterState.problems(ClusterState.of(List.of(route), clusters))
                            .isEmpty()) {
                        return;
                    }
                }
            }
        } catch (KafkaException e) {
            errors.add("Route " + route.id() + ": " + source.describe(e, target));
        }
    }

    public Verdict verdict() {
        return Verdict.of(
                !routes.values().stream().flatMap(List::stream).allMatch(Comparison::intact),
                !errors.isEmpty() || !notCompared.isEmpty());
    }
}
