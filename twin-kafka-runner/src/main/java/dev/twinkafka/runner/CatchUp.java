package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.bridge.BridgeEngine;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.mirror.GroupPosition;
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
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

/** Runs the routes up to the end offsets that it sees first, and then stops them. */
final class CatchUp {

    /** How long routes may wait or be blocked, with nothing copied, before the command gives up. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    record Row(String route, RouteStatus.Counts counts, long lag) {}

    record Result(List<Row> routes, List<GroupPosition> groups, List<String> errors, int exitCode) implements Report {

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
            Table positions = new Table("GROUP", "TOPIC", "PARTITION", "SOURCE", "TARGET", "NOTE");
            groups.forEach(group -> positions.add(
                    group.group(),
                    group.topic(),
                    group.partition(),
                    Objects.<Object>requireNonNullElse(group.sourceOffset(), "-"),
                    Objects.<Object>requireNonNullElse(group.targetOffset(), "-"),
                    requireNonNullElse(group.note(), "")));
            return counts + (groups.isEmpty() ? "" : "\n" + positions) + Table.remarks(errors);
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
        try {
            for (Route route : errors.isEmpty() ? engine.routes() : List.<Route>of()) {
                Backlog backlog = new Backlog(route, clusters.get(route.from()));
                backlog.view()
                        .missing()
                        .forEach(topic ->
                                errors.add("Route " + route.id() + ": " + topic + " does not exist on the source."));
                if (route.source().topics().isPattern()
                        && backlog.view().topics().isEmpty()) {
                    errors.add("Route " + route.id() + ": " + route.source().topics()
                            + " matches no topic on the source.");
                }
                backlogs.put(route.id(), backlog);
            }
            if (!errors.isEmpty()) {
                return new Result(List.of(), List.of(), errors, ExitCodes.INCOMPLETE);
            }
            boolean caughtUp = copy();
            if (caughtUp) {
                engine.finishUp();
            }
            return result(
                    caughtUp
                            ? List.of()
                            : engine.statuses().stream()
                                    .flatMap(status -> status.problems().stream()
                                            .map(problem -> "Route " + status.id() + ": " + problem))
                                    .toList(),
                    caughtUp);
        } catch (KafkaException e) {
            return result(
                    List.of(clusters.primary()
                            .describe(new KafkaException(clusters.secondary().describe(e)))),
                    false);
        }
    }

    private Result result(List<String> errors, boolean caughtUp) {
        List<RouteStatus> before = engine.statuses();
        engine.stop();
        boolean blocked = before.stream().anyMatch(status -> status.state() == RouteStatus.State.BLOCKED);
        return new Result(
                engine.statuses().stream()
                        .map(status -> new Row(status.id(), status.counts(), lags.getOrDefault(status.id(), 0L)))
                        .toList(),
                before.stream().flatMap(status -> status.groups().stream()).toList(),
                errors,
                caughtUp ? ExitCodes.OK : blocked ? ExitCodes.DATA : ExitCodes.INCOMPLETE);
    }

    private boolean copy() {
        long left = lag();
        long movedAt = System.nanoTime();
        engine.start();
        try (Progress progress = new Progress(progressOut, System.console() != null, left)) {
            // A route that is still starting has not yet stored its start, or made its empty targets.
            while (engine.isRunning() && (left > 0 || anyIn(RouteStatus.State.STARTING))) {
                LockSupport.parkNanos(LOOK_NANOS);
                long before = left;
                boolean measured = true;
                try {
                    left = lag();
                } catch (RetriableException e) {
                    measured = false;
                    if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
                        throw e;
                    }
                }
                progress.update(left);
                if (left < before || (measured && !anyIn(RouteStatus.State.BLOCKED, RouteStatus.State.WAITING))) {
                    movedAt = System.nanoTime();
                } else if (System.nanoTime() - movedAt > PATIENCE.toNanos()) {
                    return false;
                }
            }
        }
        return engine.isRunning();
    }

    private boolean anyIn(RouteStatus.State... states) {
        return engine.statuses().stream().map(RouteStatus::state).anyMatch(List.of(states)::contains);
    }

    private long lag() {
        backlogs.forEach((route, backlog) -> lags.put(
                route,
                backlog.lag().values().stream().mapToLong(Long::longValue).sum()));
        return lags.values().stream().mapToLong(Long::longValue).sum();
    }
}
