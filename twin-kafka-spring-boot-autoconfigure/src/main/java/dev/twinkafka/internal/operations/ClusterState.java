package dev.twinkafka.internal.operations;

import dev.twinkafka.cluster.Side;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.client.Reachability;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a cluster answers, and if not, why. */
public record ClusterState(
        String side,
        String alias,
        String bootstrapServers,
        boolean reachable,
        @Nullable String error) {

    static List<ClusterState> of(Clusters clusters) {
        return Stream.of(Side.values()).map(clusters::get).map(ClusterState::of).toList();
    }

    private static ClusterState of(Cluster cluster) {
        Reachability result = cluster.probe();
        String error = result.answered()
                ? null
                : result.error() + (result.likelyCause() == null ? "" : " (" + result.likelyCause() + ")");
        return new ClusterState(
                cluster.side().label(), cluster.alias(), cluster.bootstrapServers(), result.answered(), error);
    }

    static List<String> errors(List<ClusterState> states) {
        return states.stream()
                .filter(state -> !state.reachable())
                .map(state -> "The " + state.alias() + " cluster (" + state.bootstrapServers() + ") does not answer: "
                        + state.error())
                .toList();
    }
}
