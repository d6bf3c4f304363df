package dev.twinkafka.internal.actuate;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.actuate.HealthReport.Status;
import dev.twinkafka.internal.operations.move.ApplicationSwitchover;
import dev.twinkafka.switchover.Switchover;

/** Says which cluster is active, and whether that is certain. It asks no broker. */
public record SwitchoverHealthIndicator(ApplicationSwitchover switchover) implements HealthCheck {

    @Override
    public HealthReport health() {
        Switchover.Status status = switchover.status();
        HealthReport health = switchover.isFailing(status)
                ? new HealthReport(Status.DOWN)
                : status.confirmed() && status.warnings().isEmpty()
                        ? new HealthReport(Status.UP)
                        : new HealthReport(Status.DEGRADED);
        health.withDetail("name", status.name())
                .withDetail("activeCluster", requireNonNullElse(status.activeCluster(), "unknown"))
                .withDetail("epoch", status.epoch())
                .withDetail("confirmed", status.confirmed())
                .withDetail("phase", status.phase());
        return (status.warnings().isEmpty() ? health : health.withDetail("warnings", status.warnings()));
    }
}
