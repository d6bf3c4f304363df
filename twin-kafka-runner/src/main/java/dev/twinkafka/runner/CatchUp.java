package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.bridge.BridgeEngine;
import dev.twinkafka.bridge.Finish;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.mirror.GroupPosition;
import dev.twinkafka.route.Printable;
import dev.twinkafka.route.Route;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

/** Runs the routes up to the end offsets that it sees first, and then stops them. */
final class CatchUp {

    /** How long routes may wait or be blocked, with nothing copied, before the command gives up. */
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    record Row(String route, RouteStatus.Counts counts, long lag) {}

    record Result(
            List<Row> routes, List<GroupPosition> groups, List<String> warnings, List<String> errors, int exitCode)
            implements Report {

        @Override
        public String text() {
            Table counts =
                    new Table("ROUTE", "COPIED", "FILTERED", "LOOPED", "DEAD-LETTERED", "SKIPPED", "MISSING", "LAG");
            routes.forEach(row -> counts.add(
                    row.route(),
                    row.counts().copied(),
                    row.counts().filtered(),
                    row.counts().looped(),
                    row.counts().deadLettered(),
                    row.counts().skipped(),
                    row.counts().missing(),
                    row.lag()));
            Table positions = new Table("GROUP", "TOPIC", "PARTITION", "SOURCE", "TARGET", "READY", "NOTE");
            groups.forEach(group -> positions.add(
                    group.group(),
                    group.topic(),
                    group.partition(),
                    Objects.<Object>requireNonNullElse(group.sourceOffset(), "-"),
                    Objects.<Object>requireNonNullElse(group.targetOffset(), "-"),
                    group.ready() ? "yes" : "no",
                    requireNonNullElse(group.note(), "")));
            return counts
                    + (groups.isEmpty() ? "" : "\n" + positions)
                    + Table.remarks(warnings)
                    + Table.remarks(errors);
        }
    }

    private final BridgeEngine engine;

    private final Clusters clusters;

    private final PrintWriter progressOut;

    private final Map<String, Backlog> backlogs = new TreeMap<>();

    private final Map<String, Long> lags = new TreeMap<>();

    CatchUp(BridgeEngine engine, Clusters clusters, PrintWriter progressOut) {
        this.engine = engine;
        this.clusters = clusters;
        this.progressOut = progressOut;
    }

    Result run() {
        List<String> errors = new ArrayList<>(ClusterState.errors(ClusterState.of(clusters)));
        List<String> conflicts = new ArrayList<>();
        try {
            for (Route route : errors.isEmpty() ? engine.routes() : List.<Route>of()) {
                Backlog backlog = new Backlog(route, clusters.get(route.from()));
                errors.addAll(Backlog.absences(route, backlog.view()));
                backlog.conflict(clusters.get(route.to())).ifPresent(conflicts::add);
                backlogs.put(route.id(), backlog);
            }
            if (!errors.isEmpty() || !conflicts.isEmpty()) {
                errors.addAll(conflicts);
                return new Result(
                        List.of(),
                        List.of(),
                        List.of(),
                        errors,
                        conflicts.isEmpty() ? ExitCodes.INCOMPLETE : ExitCodes.DATA);
            }
            return copy() ? finish() : giveUp(obstacles());
        } catch (KafkaException e) {
            return giveUp(List.of(clusters.primary()
                    .describe(new KafkaException(clusters.secondary().describe(e)))));
        }
    }

    private Result finish() {
        List<GroupPosition> groups = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        List<String> blocked = new ArrayList<>();
        List<String> unfinished = new ArrayList<>();
        for (Route route : engine.routes()) {
            Finish finish = engine.finishUp(route.id());
            UnaryOperator<String> named = text -> "Route " + route.id() + ": " + text;
            groups.addAll(finish.groups().positions());
            finish.groups().warnings().stream().map(named).forEach(warnings::add);
            finish.blocked().stream().map(named).forEach(blocked::add);
            finish.groups().positions().stream()
                    .filter(position -> !position.ready())
                    .map(position -> named.apply(
                            "the group " + Printable.quoted(position.group()) + " is not ready. " + position.reason()))
                    .distinct()
                    .forEach(blocked::add);
            Stream.concat(finish.unfinished().stream(), finish.groups().failures().stream())
                    .map(named)
                    .forEach(unfinished::add);
        }
        int exitCode = !blocked.isEmpty() ? ExitCodes.DATA : unfinished.isEmpty() ? ExitCodes.OK : ExitCodes.INCOMPLETE;
        return stop(
                groups,
                warnings,
                Stream.concat(blocked.stream(), unfinished.stream()).toList(),
                exitCode);
    }

    private Result giveUp(List<String> causes) {
        List<RouteStatus> statuses = engine.statuses();
        List<String> errors = new ArrayList<>(causes);
        statuses.forEach(
                status -> status.problems().forEach(problem -> errors.add("Route " + status.id() + ": " + problem)));
        return stop(
                statuses.stream().flatMap(status -> status.groups().stream()).toList(),
                List.of(),
                errors,
                anyIn(RouteStatus.State.BLOCKED) ? ExitCodes.DATA : ExitCodes.INCOMPLETE);
    }

    private Result stop(List<GroupPosition> groups, List<String> warnings, List<String> errors, int exitCode) {
        engine.stop();
        List<Row> rows = engine.statuses().stream()
                .map(status -> new Row(status.id(), status.counts(), lags.getOrDefault(status.id(), -1L)))
                .toList();
        return new Result(rows, groups, warnings, errors, exitCode);
    }

    private boolean copy() {
        long left = lag();
        long movedAt = System.nanoTime();
        engine.start();
        try (Progress progress = new Progress(progressOut, System.console() != null, left)) {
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
                    if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
                        throw e;
                    }
                }
                progress.update(left);
                if (!held) {
                    movedAt = System.nanoTime();
                } else if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
                    return false;
                }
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
