package dev.twinkafka.bridge;

import dev.twinkafka.route.Route;
import java.util.List;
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
        metrics.gauge("lag", "Source offsets not yet delivered", () -> measure(RouteRun::lag));
        metrics.gauge(
                "blocked",
                "Partitions held by something that a person must put right",
                () -> measure(RouteRun::blockedPartitions));
        metrics.gauge(
                "running",
                "1 while the route moves, else 0",
                () -> measure(current -> current.state() == RouteStatus.State.RUNNING ? 1 : 0));
    }

    private long measure(ToLongFunction<RouteRun> value) {
        RouteRun current = run;
        return current == null ? 0 : value.applyAsLong(current);
    }

    Route route() {
        return route;
    }

    void start() {
        RouteRun started = new RouteRun(new RouteContext(route, services, idlePace, metrics, () -> paused), services);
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
                        0,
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
