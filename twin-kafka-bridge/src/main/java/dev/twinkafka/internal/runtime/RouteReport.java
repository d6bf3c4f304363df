package dev.twinkafka.internal.runtime;

import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.internal.sync.LagWatch;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.worker.Worker;
import io.micrometer.core.instrument.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers how a running route is doing from its workers and its jobs. Any thread may ask. */
final class RouteReport {

    private static final int MAX_PROBLEMS = 10;

    private final RouteParts parts;
    private final SourceWatch source;
    private final List<Worker> workers;
    private final RouteJobs jobs;
    private final RouteSync sync;
    private final RouteReplays replays;
    private final LagWatch lag;
    private final RouteMonitor monitor;

    RouteReport(
            RouteParts parts,
            SourceWatch source,
            List<Worker> workers,
            RouteJobs jobs,
            RouteSync sync,
            RouteReplays replays) {
        this.parts = parts;
        this.source = source;
        this.workers = workers;
        this.jobs = jobs;
        this.sync = sync;
        this.replays = replays;
        this.lag = new LagWatch(
                parts.clusters(),
                source,
                workers,
                parts.targets(),
                parts.notices(),
                parts.idle().look(),
                Clock.SYSTEM);
        this.monitor = new RouteMonitor(
                parts.route().id(),
                this::problems,
                () -> parts.clusters().identified() && sync.targetsChecked(),
                lag,
                parts.throttle(),
                parts.errors(),
                parts.idle().report());
    }

    Stream<Job> jobs() {
        return Stream.of(lag, monitor);
    }

    private Stream<Lane> lanes() {
        return workers.stream().flatMap(Worker::lanes);
    }

    Stream<Problem> problems() {
        return jobs.problemsAround(
                Stream.concat(workers.stream().flatMap(Worker::problems), lanes().flatMap(Lane::problems)));
    }

    /** What its status has in words, less its standing orders, which the control topic tells of too. */
    List<Problem> problemsAndNotices() {
        return Stream.concat(
                        problems().distinct().limit(MAX_PROBLEMS),
                        parts.notices().allBut(OrderFollower.STANDING).stream()
                                .map(notice -> Problem.note(Subject.REPORTER, notice)))
                .toList();
    }

    RouteStatus.State state() {
        return monitor.state();
    }

    long lag() {
        return lag.lag();
    }

    long blockedPartitions() {
        return lanes().filter(lane -> lane.problems().anyMatch(Problem::needsPerson))
                .count();
    }

    long splitGroups() {
        return sync.splitGroups().size();
    }

    RouteStatus status() {
        Route route = parts.route();
        SourceView view = source.view();
        List<Problem> problems = problems().distinct().toList();
        List<RouteStatus.Partition> partitions = lanes().map(lane -> new RouteStatus.Partition(
                        lane.partition().topic(),
                        lane.partition().partition(),
                        lane.settled(),
                        lag.lagOf(lane),
                        lane.problems().map(Problem::message).findFirst().orElse(null)))
                .sorted(Comparator.comparing(RouteStatus.Partition::topic)
                        .thenComparing(RouteStatus.Partition::partition))
                .toList();
        List<ClusterName> outages =
                problems.stream().map(Problem::outage).filter(Objects::nonNull).toList();
        long behind = lag.lag();
        return new RouteStatus(
                route.id(),
                monitor.stateWith(problems, behind),
                route.source().group(),
                view == null
                        ? route.source().topics().names()
                        : List.copyOf(view.topics().keySet()),
                behind,
                parts.metrics().counts(),
                problems.stream().map(Problem::message).limit(MAX_PROBLEMS).toList(),
                parts.notices().all(),
                parts.errors().last(),
                partitions,
                sync.groupPositions(),
                replays.status(),
                behind < 0 ? null : lag.age(),
                route.from().label(),
                route.to().label(),
                outages.stream().map(ClusterName::label).collect(Collectors.toSet()),
                sync.splitGroups());
    }
}
