package dev.twinkafka.internal.runtime;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.path.intake.IdleIntervals;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.status.RouteMetrics;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A route for the life of the application. Its meters and an operator's pause outlast a stop and a start. */
final class ManagedRoute {

    private final Route route;

    private final BridgeServices services;

    private final IdleIntervals idleIntervals;

    private final RouteMetrics metrics;

    private final Throttle throttle;

    private volatile @Nullable RunningRoute run;

    ManagedRoute(Route route, BridgeServices services, IdleIntervals idleIntervals) {
        this.route = route;
        this.idleIntervals = idleIntervals;
        this.services = services;
        this.throttle = new Throttle(route.limits().maxBytesPerSecond());
        this.metrics = new RouteMetrics(services.meters(), route.id());
        metrics.gauge("lag", "Source offsets not yet delivered", () -> {
            long lag = measure(RouteReport::lag, Lag.UNKNOWN);
            return lag < 0 ? Double.NaN : lag;
        });
        metrics.gauge(
                "blocked",
                "Partitions held by something that a person must put right",
                () -> measure(RouteReport::blockedPartitions, 0));
        metrics.gauge(
                "split",
                "Synced groups that have members on both clusters",
                () -> measure(RouteReport::splitGroups, 0));
        metrics.gauge(
                "running",
                "1 while the route moves, else 0",
                () -> measure(current -> current.state() == RouteStatus.State.RUNNING ? 1 : 0, 0));
    }

    private long measure(ToLongFunction<RouteReport> value, long whileStopped) {
        RunningRoute current = run;
        return current == null ? whileStopped : value.applyAsLong(current.report());
    }

    Route route() {
        return route;
    }

    void start(Surroundings surroundings) {
        RunningRoute started = new RunningRoute(route, surroundings, services, idleIntervals, metrics, throttle);
        run = started;
        started.start();
    }

    /** Null unless it is started. */
    @Nullable
    RunningRoute run() {
        return run;
    }

    void stopped() {
        run = null;
    }

    void removeMeters() {
        metrics.remove();
    }

    void paused(boolean value) {
        throttle.pause(value);
    }

    RouteStatus status() {
        RunningRoute current = run;
        return current != null
                ? current.report().status()
                : new RouteStatus(
                        route.id(),
                        RouteStatus.State.STOPPED,
                        route.source().group(),
                        route.source().topics().names(),
                        Lag.UNKNOWN,
                        metrics.counts(),
                        List.of(),
                        List.of(),
                        null,
                        List.of(),
                        List.of(),
                        null,
                        null,
                        route.from().label(),
                        route.to().label(),
                        Set.of(),
                        List.of());
    }
}
