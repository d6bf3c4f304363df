package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a cluster answers, and if not, why. */
public record ClusterState(
        String side,
        String alias,
        String bootstrapServers,
        boolean reachable,
        @Nullable String error) {

    /** Of the clusters that these routes read or write. */
    static List<ClusterState> of(List<Route> routes, Clusters clusters) {
        return clusters.all().stream()
                .filter(cluster -> isOnAny(routes, cluster))
                .map(ClusterState::of)
                .toList();
    }

    /** Those that a route or a setting names, and that are not retired. */
    static List<Cluster> inService(List<Route> routes, Clusters clusters) {
        return clusters.all().stream()
                .filter(cluster -> !cluster.isGone() && (cluster.settings().mentioned() || isOnAny(routes, cluster)))
                .map(Cluster.class::cast)
                .toList();
    }

    private static boolean isOnAny(List<Route> routes, Cluster cluster) {
        return routes.stream()
                .anyMatch(route -> List.of(route.from(), route.to()).contains(cluster.clusterName()));
    }

    boolean serves(Route route) {
        return side.equals(route.from().label()) || side.equals(route.to().label());
    }

    static boolean reachable(List<ClusterState> states, ClusterName cluster) {
        return states.stream().anyMatch(state -> state.side().equals(cluster.label()) && state.reachable());
    }

    static ClusterState of(Cluster cluster) {
        Reachability result = cluster.probe();
        String error = result.answered()
                ? null
                : result.error() + (result.likelyCause() == null ? "" : " (" + result.likelyCause() + ")");
        return new ClusterState(
                cluster.clusterName().label(), cluster.alias(), cluster.bootstrapServers(), result.answered(), error);
    }

    static List<Problem> problems(List<ClusterState> states) {
        return states.stream()
                .filter(state -> !state.reachable())
                .map(state -> new Problem(
                        Problem.Kind.DOWN,
                        new Subject.OfCluster(new ClusterName(state.side()), state.alias(), state.bootstrapServers()),
                        String.valueOf(state.error()),
                        ""))
                .toList();
    }
}
