package dev.twinkafka.internal.actuate;

import dev.twinkafka.internal.cluster.KafkaCluster;
import dev.twinkafka.internal.cluster.client.Reachability;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Says whether one cluster answers. */
public final class ClusterHealthIndicator implements HealthIndicator {

    /** Something is down that the application can do without. It leaves the HTTP status at 200. */
    public static final Status DEGRADED = new Status("DEGRADED");

    private final KafkaCluster cluster;

    private final long graceEnds;

    public ClusterHealthIndicator(KafkaCluster cluster) {
        this.cluster = cluster;
        this.graceEnds = System.nanoTime()
                + TimeUnit.NANOSECONDS.convert(cluster.settings().health().startupGrace());
    }

    @Override
    public Health health() {
        Reachability result = cluster.probe();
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

    private Status status(Reachability result) {
        if (result.answered()) {
            return Status.UP;
        }
        if (!result.refused() && !cluster.everAnswered() && System.nanoTime() - graceEnds < 0) {
            return Status.UNKNOWN;
        }
        return cluster.settings().health().required() ? Status.DOWN : DEGRADED;
    }
}
