package dev.twinkafka.bridge;

import dev.twinkafka.cluster.PinnedCluster;
import dev.twinkafka.cluster.Side;
import dev.twinkafka.route.Route;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A route for the life of the application. Its meters and an operator's pause outlast a stop and a start. */
final class ManagedRoute {

    private final Route route;

    private final BridgeServices services;

    private final IdlePace idlePace;

    private final RouteMetrics metrics;

    private volatile boolean paused;

    private volatile @Nullable RouteRun run;

    ManagedRoute(Route route, BridgeServices services, IdlePace idlePace) {
        this.route = route;
        this.idlePace = idlePace;
        this.services = services;
        this.metrics = new RouteMetrics(services.meters(), route.id());
        metrics.gauge("lag", "Source offsets not yet delivered", () -> {
            long lag = measure(RouteRun::lag, LagWatch.UNKNOWN);
            return lag < 0 ? Double.NaN : lag;
        });
        metrics.gauge(
                "blocked",
                "Partitions held by something that a person must put right",
                () -> measure(RouteRun::blockedPartitions, 0));
        metrics.gauge(
                "running",
                "1 while the route moves, else 0",
                () -> measure(current -> current.state() == RouteStatus.State.RUNNING ? 1 : 0, 0));
    }

    private long measure(ToLongFunction<RouteRun> value, long whileStopped) {
        RouteRun current = run;
        return current == null ? whileStopped : value.applyAsLong(current);
    }

    Route route() {
        return route;
    }

    void start(Map<Side, PinnedCluster> clusters) {
        RouteRun started =
                new RouteRun(new RouteContext(route, services, clusters, idlePace, metrics, () -> paused), services);
        run = started;
        started.start();
    }

    /** Null unless it is started. */
    @Nullable
    RouteRun run() {
        return run;
    }

    void stopped() {
        run = null;
    }

    void paused(boolean value) {
        paused = value;
    }

    RouteStatus status() {
        RouteRun current = run;
        return current != null
                ? current.status()
                : new RouteStatus(
                        route.id(),
                        RouteStatus.State.STOPPED,
                        route.from(),
                        route.source().group(),
                        route.source().topics().names(),
                        LagWatch.UNKNOWN,
                        metrics.counts(),
                        List.of(),
                        Set.of(),
                        List.of(),
                        null,
                        List.of(),
                        List.of(),
                        null);
    }
}
