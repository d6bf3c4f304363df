package dev.twinkafka.internal.actuate;

import dev.twinkafka.internal.cluster.client.Reachability;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.internal.factories.RetirementWatch;
import java.util.Optional;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Says whether one cluster answers. */
public final class ClusterHealthIndicator implements HealthIndicator {

    /** Something is down that the application can do without. It leaves the HTTP status at 200. */
    public static final Status DEGRADED = new Status("DEGRADED");

    private final KafkaCluster cluster;
    private final RetirementWatch retirements;

    public ClusterHealthIndicator(KafkaCluster cluster, RetirementWatch retirements) {
        this.cluster = cluster;
        this.retirements = retirements;
    }

    @Override
    public Health health() {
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
        Health.Builder health = Health.status(status(result))
                .withDetail("href", cluster.bootstrapServers())
                .withDetail("alias", cluster.alias());
        if (result.answered()) {
            cluster.clusterId().ifPresent(id -> health.withDetail("clusterId", id));
        }
        Optional.ofNullable(result.error()).ifPresent(error -> health.withDetail("error", error));
        Optional.ofNullable(result.likelyCause()).ifPresent(cause -> health.withDetail("likelyCause", cause));
        return health.build();
    }

    private Health unused(String kind, String reason) {
        return Health.unknown()
                .withDetail("href", cluster.bootstrapServers())
                .withDetail("alias", cluster.alias())
                .withDetail(kind, reason)
                .build();
    }

    private Status status(Reachability result) {
        if (result.answered()) {
            return Status.UP;
        }
        if (!result.refused() && cluster.inStartupGrace()) {
            return Status.UNKNOWN;
        }
        return cluster.required() ? Status.DOWN : DEGRADED;
    }
}
