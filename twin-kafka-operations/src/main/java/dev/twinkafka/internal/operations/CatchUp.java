package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.runtime.LastRound;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.mirror.GroupPosition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

/** Runs the routes up to the end offsets that it sees first, and then stops them. */
public final class CatchUp {

    /** How long routes may wait or be blocked, with nothing copied, before the command gives up. */
    public static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** The same where nothing is known to be wrong: a partition may be held by another instance, which is paused. */
    private static final int SILENT_TIMEOUTS = 10;

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    public record Row(String route, RouteStatus.Counts counts, long lag) {}

    public record Result(
            List<Row> routes,
            List<GroupPosition> groups,
            List<String> warnings,
            List<String> errors,
            Verdict verdict) {}

    private final BridgeEngine engine;

    private final Clusters clusters;

    private final LongConsumer progress;
    private final Duration timeout;

    private final Map<String, Backlog> backlogs = new TreeMap<>();

    private final Map<String, Long> lags = new TreeMap<>();

    /** @param progress is told again and again how many offsets are left, first before anything is copied */
    public CatchUp(BridgeEngine engine, Clusters clusters, Duration timeout, LongConsumer progress) {
        this.timeout = timeout;
        this.engine = engine;
        this.clusters = clusters;
        this.progress = progress;
    }

    public Result run() {
        List<String> errors = new ArrayList<>(ClusterState.errors(ClusterState.of(engine.routes(), clusters)));
        List<String> conflicts = new ArrayList<>();
        try {
            for (Route route : errors.isEmpty() ? engine.routes() : List.<Route>of()) {
                Backlog backlog = new Backlog(route, clusters.get(route.from()));
                errors.addAll(isFed(route) ? List.of() : Backlog.absences(route, backlog.view()));
                backlog.conflict(clusters.get(route.to())).ifPresent(conflicts::add);
                backlogs.put(route.id(), backlog);
                RouteOrders orders = RouteOrders.read(ControlTopic.of(clusters.get(route.from())), route);
                if (orders.pause().isPresent()) {
                    conflicts.add(
                            "Route " + route.id() + " is " + orders.standing().get(0) + ".");
                }
            }
            if (!errors.isEmpty() || !conflicts.isEmpty()) {
                errors.addAll(conflicts);
                return new Result(List.of(), List.of(), List.of(), errors, Verdict.of(!conflicts.isEmpty(), true));
            }
            boolean copied = copy();
            // A record crosses one route in each pass, and at most one route fewer than there are clusters.
            List<Route> fed = engine.routes().stream().filter(this::isFed).toList();
            for (long pass = 2; copied && !fed.isEmpty() && pass < clustersInUse(); pass++) {
                fed.forEach(route -> backlogs.put(route.id(), new Backlog(route, clusters.get(route.from()))));
                copied = copy();
            }
            return copied ? finish() : giveUp(obstacles());
        } catch (KafkaException e) {
            return giveUp(List.of(clusters.describe(e)));
        }
    }

    /** Whether, among more than two clusters, another route writes to this one's source. */
    private boolean isFed(Route route) {
        return clustersInUse() > 2
                && engine.routes().stream().anyMatch(other -> other.to().equals(route.from()));
    }

    private long clustersInUse() {
        return engine.routes().stream()
                .flatMap(route -> Stream.of(route.from(), route.to()))
                .distinct()
                .count();
    }

    private Result finish() {
        List<GroupPosition> groups = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        List<String> blocked = new ArrayList<>();
        List<String> unfinished = new ArrayList<>();
        for (Route route : engine.routes()) {
            LastRound finish = engine.runLastRound(route.id());
            UnaryOperator<String> named = text -> "Route " + route.id() + ": " + text;
            groups.addAll(finish.groups().positions());
            Stream.concat(finish.groups().warnings().stream(), finish.warnings().stream())
                    .map(named)
                    .forEach(warnings::add);
            finish.problems()
                    .forEach(problem ->
                            (problem.needsPerson() ? blocked : unfinished).add(named.apply(problem.message())));
            finish.groups().positions().stream()
                    .filter(position -> !position.ready())
                    .map(position -> named.apply(
                            "the group " + Printable.quoted(position.group()) + " is not ready. " + position.reason()))
                    .distinct()
                    .forEach(blocked::add);
            finish.groups().failures().stream().map(named).forEach(unfinished::add);
            requireNonNull(backlogs.get(route.id())).lostCopies(clusters.get(route.to())).stream()
                    .map(named)
                    .forEach(blocked::add);
            if (isFed(route)) {
                unfinished.addAll(Backlog.absences(route, Backlog.viewOf(route, clusters.get(route.from()))));
            }
        }

        return stop(
                groups,
                warnings,
                Stream.concat(blocked.stream(), unfinished.stream()).toList(),
                Verdict.of(!blocked.isEmpty(), !unfinished.isEmpty()));
    }

    private Result giveUp(List<String> causes) {
        List<RouteStatus> statuses = engine.statuses();
        List<String> errors = new ArrayList<>(causes);
        statuses.forEach(
                status -> status.problems().forEach(problem -> errors.add("Route " + status.id() + ": " + problem)));
        if (errors.isEmpty()) {
            backlogs.values().forEach(backlog -> backlog.behind().ifPresent(errors::add));
        }
        return stop(
                statuses.stream().flatMap(status -> status.groups().stream()).toList(),
                List.of(),
                errors,
                Verdict.of(anyIn(RouteStatus.State.BLOCKED), true));
    }

    private Result stop(List<GroupPosition> groups, List<String> warnings, List<String> errors, Verdict verdict) {
        engine.stop();
        List<Row> rows = engine.statuses().stream()
                .map(status -> new Row(status.id(), status.counts(), lags.getOrDefault(status.id(), -1L)))
                .toList();
        return new Result(rows, groups, warnings, errors, verdict);
    }

    private boolean copy() {
        long left = lag();
        long movedAt = System.nanoTime();
        long copiedAt = movedAt;
        progress.accept(left);
        engine.start();
        // Until a route runs, it has not checked its positions, stored its start, or made its empty targets.
        boolean running = false;
        while (engine.isRunning() && (left > 0 || !running)) {
            LockSupport.parkNanos(LOOK_NANOS);
            long before = left;
            boolean held = true;
            try {
                running = !anyIn(RouteStatus.State.STARTING, RouteStatus.State.BLOCKED, RouteStatus.State.WAITING);
                left = lag();
                held = left >= before
                        && (anyIn(RouteStatus.State.BLOCKED, RouteStatus.State.WAITING)
                                || !obstacles().isEmpty());
            } catch (RetriableException e) {
                running = false;
                if (System.nanoTime() - movedAt > timeout.toNanos()) {
                    throw e;
                }
            }
            progress.accept(left);
            copiedAt = left < before ? System.nanoTime() : copiedAt;
            if (System.nanoTime() - copiedAt > SILENT_TIMEOUTS * timeout.toNanos()) {
                return false;
            }
            if (!held) {
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > timeout.toNanos()) {
                return false;
            }
        }
        return engine.isRunning();
    }

    private List<String> obstacles() {
        return backlogs.values().stream()
                .flatMap(backlog -> backlog.obstacles().stream())
                .toList();
    }

    private boolean anyIn(RouteStatus.State... states) {
        return engine.statuses().stream().map(RouteStatus::state).anyMatch(List.of(states)::contains);
    }

    private long lag() {
        backlogs.forEach((route, backlog) -> lags.put(
                route,
                Math.max(
                        backlog.lag(engine.status(route)),
                        backlog.lag().values().stream()
                                .mapToLong(Long::longValue)
                                .sum())));
        return lags.values().stream().mapToLong(Long::longValue).sum();
    }
}
