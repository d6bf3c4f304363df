package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.BridgeEngine;
import dev.twinkafka.internal.runtime.LastRound;
import dev.twinkafka.internal.status.Lag;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.mirror.GroupPosition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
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
        List<Problem> obstacles = new ArrayList<>(ClusterState.problems(ClusterState.of(engine.routes(), clusters)));
        try {
            for (Route route : obstacles.isEmpty() ? engine.routes() : List.<Route>of()) {
                Backlog backlog = begin(route);
                obstacles.addAll(isFed(route) ? List.of() : Backlog.absences(route, backlog.view()));
                backlog.conflict(clusters.get(route.to())).ifPresent(obstacles::add);
                FleetRoute.standing(route, RouteOrders.read(ControlTopic.of(clusters.get(route.from())), route))
                        .stream()
                        .filter(order -> order.kind() == Problem.Kind.PAUSED)
                        .forEach(obstacles::add);
            }
            if (!obstacles.isEmpty()) {
                return new Result(List.of(), List.of(), List.of(), Problem.messages(obstacles), verdictOn(obstacles));
            }
            boolean copied = copy();
            // A record crosses one route in each pass, and at most one route fewer than there are clusters.
            List<Route> fed = engine.routes().stream().filter(this::isFed).toList();
            for (long pass = 2; copied && !fed.isEmpty() && pass < clustersInUse(); pass++) {
                fed.forEach(this::begin);
                copied = copy();
            }
            return copied ? finish() : giveUp(obstacles());
        } catch (KafkaException e) {
            return giveUp(List.of(Problem.unknown(Subject.REPORTER, clusters.describe(e))));
        }
    }

    /** Fixes the route's topics and their ends as they are now. */
    private Backlog begin(Route route) {
        Backlog backlog = Backlog.ask(route, clusters.get(route.from()));
        backlogs.put(route.id(), backlog);
        return backlog;
    }

    private AdminCalls sourceOf(Backlog backlog) {
        return clusters.get(backlog.route().from()).readingAdmin();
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
        List<Problem> warnings = new ArrayList<>();
        List<Problem> problems = new ArrayList<>();
        for (Route route : engine.routes()) {
            LastRound round = engine.runLastRound(route.id());
            Subject subject = new Subject.OfRoute(route.id());
            Cluster source = clusters.get(route.from());
            groups.addAll(round.groups().positions());
            Stream.concat(round.groups().warnings().stream(), round.warnings().stream())
                    .forEach(warning -> warnings.add(Problem.note(subject, warning)));
            round.problems().forEach(problem -> problems.add(problem.reportedBy(subject)));
            round.groups().positions().stream()
                    .filter(position -> !position.ready())
                    .forEach(position -> problems.add(Problem.unsafe(
                            subject,
                            "the group " + Printable.quoted(position.group()) + " is not ready. " + position.reason(),
                            "")));
            round.groups().failures().forEach(failure -> problems.add(Problem.unknown(subject, failure)));
            problems.addAll(requireNonNull(backlogs.get(route.id()))
                    .again(source.readingAdmin())
                    .lostCopies(source, clusters.get(route.to())));
            if (isFed(route)) {
                problems.addAll(Backlog.absences(route, Backlog.viewOf(route, source)));
            }
        }
        return stop(groups, warnings, problems);
    }

    private Result giveUp(List<Problem> causes) {
        List<Problem> problems = new ArrayList<>(causes);
        engine.routes()
                .forEach(route -> engine.problems(route.id()).stream()
                        .filter(problem -> problem.kind() != Problem.Kind.NOTE)
                        .forEach(problem -> problems.add(problem.reportedBy(new Subject.OfRoute(route.id())))));
        if (problems.isEmpty()) {
            backlogs.values().stream()
                    .filter(backlog -> backlog.total() > 0)
                    .map(CatchUp::stalled)
                    .forEach(problems::add);
        }
        if (problems.isEmpty()) {
            problems.add(Problem.unknown(Subject.REPORTER, "The routes were stopped, or did not begin to run."));
        }
        return stop(
                engine.statuses().stream()
                        .flatMap(status -> status.groups().stream())
                        .toList(),
                List.of(),
                problems);
    }

    private static Problem stalled(Backlog backlog) {
        return Problem.ofRoute(
                backlog.route().id(),
                Problem.Kind.BEHIND,
                Backlog.named(backlog.where(lag -> lag.offsets() > 0)) + " did not move.",
                "Another instance in the group " + backlog.route().source().group() + " may be paused or blocked.");
    }

    private Result stop(List<GroupPosition> groups, List<Problem> warnings, List<Problem> problems) {
        engine.stop();
        List<Row> rows = engine.statuses().stream()
                .map(status -> new Row(status.id(), status.counts(), lags.getOrDefault(status.id(), Lag.UNKNOWN)))
                .toList();
        problems.sort(Comparator.comparing(problem -> !problem.needsPerson()));
        return new Result(rows, groups, Problem.messages(warnings), Problem.messages(problems), verdictOn(problems));
    }

    private static Verdict verdictOn(List<Problem> problems) {
        return Verdict.of(
                problems.stream().anyMatch(problem -> problem.needsPerson() || problem.kind() == Problem.Kind.PAUSED),
                !problems.isEmpty());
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

    private List<Problem> obstacles() {
        return backlogs.values().stream()
                .flatMap(backlog -> backlog.obstacles(sourceOf(backlog)).stream())
                .toList();
    }

    private boolean anyIn(RouteStatus.State... states) {
        return engine.statuses().stream().map(RouteStatus::state).anyMatch(List.of(states)::contains);
    }

    private long lag() {
        backlogs.replaceAll((route, backlog) -> backlog.again(sourceOf(backlog)));
        backlogs.forEach(
                (route, backlog) -> lags.put(route, Math.max(backlog.totalBy(engine.status(route)), backlog.total())));
        return lags.values().stream().mapToLong(Long::longValue).sum();
    }
}
