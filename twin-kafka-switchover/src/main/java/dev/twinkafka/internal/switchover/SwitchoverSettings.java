package dev.twinkafka.internal.switchover;

import dev.twinkafka.internal.cluster.Cluster;
import java.time.Duration;

/** The switchover's name, its two clusters and its timeout. */
public record SwitchoverSettings(String name, Cluster primary, Cluster standby, Duration timeout) {

    public Cluster cluster(boolean onStandby) {
        return onStandby ? standby : primary;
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
