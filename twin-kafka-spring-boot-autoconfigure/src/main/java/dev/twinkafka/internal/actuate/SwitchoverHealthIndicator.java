package dev.twinkafka.internal.actuate;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.switchover.Switchover;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Says which cluster is active, and whether that is certain. It asks no broker. */
public record SwitchoverHealthIndicator(ApplicationSwitchover switchover) implements HealthIndicator {

    @Override
    public Health health() {
        Switchover.Status status = switchover.status();
        Health.Builder health = switchover.isFailing(status)
                ? Health.down()
                : status.confirmed() && status.warnings().isEmpty()
                        ? Health.up()
                        : Health.status(ClusterHealthIndicator.DEGRADED);
        health.withDetail("name", status.name())
                .withDetail("activeCluster", requireNonNullElse(status.activeCluster(), "unknown"))
                .withDetail("epoch", status.epoch())
                .withDetail("confirmed", status.confirmed())
                .withDetail("phase", status.phase());
        return (status.warnings().isEmpty() ? health : health.withDetail("warnings", status.warnings())).build();
    }
}
