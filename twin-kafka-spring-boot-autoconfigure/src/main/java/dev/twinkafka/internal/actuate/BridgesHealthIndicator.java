package dev.twinkafka.internal.actuate;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.actuate.HealthReport.Status;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.factories.KafkaCluster;
import dev.twinkafka.mirror.GroupPosition;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says whether the routes move. It reads what they last knew, and asks no broker. */
public final class BridgesHealthIndicator implements HealthCheck {

    private final Bridges bridges;

    private final Function<ClusterName, KafkaCluster> clusters;

    public BridgesHealthIndicator(Bridges bridges, Function<ClusterName, KafkaCluster> clusters) {
        this.bridges = bridges;
        this.clusters = clusters;
    }

    @Override
    public HealthReport health() {
        List<RouteStatus> routes = bridges.statuses();
        HealthReport health = new HealthReport(worst(routes.stream()
                .flatMap(route -> Stream.of(
                        statusOf(route), route.groupsOnBothClusters().isEmpty() ? Status.UP : Status.DEGRADED))));
        for (RouteStatus route : routes) {
            Map<String, Object> details = new LinkedHashMap<>();
            details.put("state", route.state());
            details.put("lag", route.lag() < 0 ? "unknown" : route.lag());
            if (!route.problems().isEmpty()) {
                details.put("problems", route.problems());
            }
            if (route.counts().missing() > 0) {
                details.put("missing", route.counts().missing());
            }
            long notReady = route.groups().stream()
                    .filter(position -> !position.ready())
                    .map(GroupPosition::group)
                    .distinct()
                    .count();
            if (notReady > 0) {
                details.put("groupsNotReady", notReady);
            }
            if (!route.groupsOnBothClusters().isEmpty()) {
                details.put("groupsOnBothClusters", route.groupsOnBothClusters());
            }
            if (!route.notices().isEmpty()) {
                details.put("notices", route.notices());
            }
            health.withDetail(route.id(), details);
        }
        return health;
    }

    private Status statusOf(RouteStatus route) {
        return switch (route.state()) {
            case RUNNING, PAUSED -> Status.UP;
            case STARTING, STOPPED -> Status.UNKNOWN;
            case BLOCKED -> Status.DOWN;
            case WAITING ->
                worst(route.waitingForClusters().stream()
                        .map(ClusterName::new)
                        .map(clusters)
                        .map(this::whileWaitingFor));
        };
    }

    private Status whileWaitingFor(KafkaCluster cluster) {
        if (cluster.inStartupGrace()) {
            return Status.UNKNOWN;
        }
        return cluster.required() ? Status.DOWN : Status.DEGRADED;
    }

    private static Status worst(Stream<Status> statuses) {
        return statuses.min(Comparator.naturalOrder()).orElse(Status.UP);
    }
}
