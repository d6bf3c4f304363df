package dev.twinkafka.internal.actuate;

import dev.twinkafka.internal.actuate.HealthReport.Status;
import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.internal.factories.RetirementWatch;
import java.util.Optional;

/** Says whether one cluster answers. */
public final class ClusterHealthIndicator implements HealthCheck {

    private final KafkaCluster cluster;
    private final RetirementWatch retirements;

    public ClusterHealthIndicator(KafkaCluster cluster, RetirementWatch retirements) {
        this.cluster = cluster;
        this.retirements = retirements;
    }

    @Override
    public HealthReport health() {
        if (cluster.dormant()) {
            return unused("dormant", "Nothing has configured or used this cluster");
        }
        Reachability result = cluster.probe();
        if (!result.answered()) {
            retirements.lookBeside(cluster);
        }
        Optional<String> gone = cluster.whyGone();
        if (gone.isPresent()) {
            return unused(cluster.isDropped() ? "dormant" : "retired", gone.get());
        }
        HealthReport health = new HealthReport(status(result))
                .withDetail("href", cluster.bootstrapServers())
                .withDetail("alias", cluster.alias());
        if (result.answered()) {
            cluster.clusterId().ifPresent(id -> health.withDetail("clusterId", id));
        }
        Optional.ofNullable(result.error()).ifPresent(error -> health.withDetail("error", error));
        Optional.ofNullable(result.likelyCause()).ifPresent(cause -> health.withDetail("likelyCause", cause));
        return health;
    }

    private HealthReport unused(String kind, String reason) {
        return new HealthReport(Status.UNKNOWN)
                .withDetail("href", cluster.bootstrapServers())
                .withDetail("alias", cluster.alias())
                .withDetail(kind, reason);
    }

    private Status status(Reachability result) {
        if (result.answered()) {
            return Status.UP;
        }
        if (!result.refused() && cluster.inStartupGrace()) {
            return Status.UNKNOWN;
        }
        return cluster.required() ? Status.DOWN : Status.DEGRADED;
    }
}
