package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.support.Printable;
import java.time.Duration;
import java.util.stream.Stream;

/** The switchover's name, its two clusters and its timeout. */
public record SwitchoverSettings(String name, Cluster primary, Cluster standby, Duration timeout) {

    public Cluster cluster(boolean onStandby) {
        return onStandby ? standby : primary;
    }

    /**
     * Whether a cluster's name or alias is the standby's.
     *
     * @throws IllegalArgumentException if it is neither's
     */
    public boolean isStandby(String cluster) {
        return Stream.of(false, true)
                .filter(side -> cluster(side).clusterName().label().equalsIgnoreCase(cluster))
                .findFirst()
                .or(() -> Stream.of(false, true)
                        .filter(side -> cluster(side).alias().equals(cluster))
                        .findFirst())
                .orElseThrow(() -> new IllegalArgumentException("There is no cluster " + Printable.quoted(cluster)
                        + " to move to. Name primary or " + standby.clusterName() + "."));
    }

    public String label(boolean onStandby) {
        return cluster(onStandby).clusterName().label();
    }

    /** How long a cluster that does not answer is waited for. */
    public Duration patience() {
        return primary.settings().health().timeout();
    }

    /** Whether a cluster is retired, or its settings were dropped after a retirement. */
    public boolean isGone(boolean onStandby) {
        return cluster(onStandby).isGone();
    }
}
