package dev.twinkafka.internal.status;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.MissingRightException;
import dev.twinkafka.internal.cluster.OtherClusterException;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import org.jspecify.annotations.Nullable;

/**
 * Why a route or one of its partitions does not move.
 *
 * @param outage the cluster that is, or whose registry is, down or refusing; null where a person must act
 * @param offset that of the one record which blocks its partition, and which an operator could skip; else -1
 */
public record Problem(@Nullable ClusterName outage, String message, long offset) {

    public Problem(@Nullable ClusterName outage, String message) {
        this(outage, message, -1);
    }

    /** @param record as messages name it */
    public static Problem blockedBy(String route, String record, long offset, String message) {
        return new Problem(
                null,
                message + " To look at it, run: show " + route + " " + record + " and to leave it out: skip " + route
                        + " " + record,
                offset);
    }

    public boolean needsPerson() {
        return outage == null;
    }

    public static Problem blocked(String message) {
        return new Problem(null, message);
    }

    public static Problem outage(Cluster cluster, String what) {
        return new Problem(
                cluster.clusterName(),
                "Waiting for the " + cluster.alias() + " cluster (" + cluster.bootstrapServers() + "): " + what);
    }

    public static Problem outage(Cluster cluster, Throwable error) {
        return outage(cluster, error, cluster);
    }

    /** For an error that may be of either cluster. */
    public static Problem outage(Cluster cluster, Throwable error, Cluster other) {
        return error instanceof OtherClusterException || error instanceof MissingRightException
                ? blocked(String.valueOf(error.getMessage()))
                : outage(cluster, cluster.describe(error, other));
    }
}
