package dev.twinkafka.mirror;

import dev.twinkafka.Internal;
import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.cluster.OtherClusterException;
import dev.twinkafka.cluster.Side;
import org.jspecify.annotations.Nullable;

/**
 * Why a route or one of its partitions does not move.
 *
 * @param outage the cluster that is, or whose registry is, down or refusing; null where a person must act
 */
@Internal
public record Problem(@Nullable Side outage, String message) {

    public static Problem blocked(String message) {
        return new Problem(null, message);
    }

    public static Problem outage(Cluster cluster, String what) {
        return new Problem(
                cluster.side(),
                "Waiting for the " + cluster.alias() + " cluster (" + cluster.bootstrapServers() + "): " + what);
    }

    public static Problem outage(Cluster cluster, Throwable error) {
        return error instanceof OtherClusterException
                ? blocked(String.valueOf(error.getMessage()))
                : outage(cluster, cluster.describe(error));
    }
}
