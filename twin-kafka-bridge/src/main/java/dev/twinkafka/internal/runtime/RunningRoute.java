package dev.twinkafka.internal.runtime;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.path.intake.IdleIntervals;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.sync.EarlierCopies;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.sync.TopicSync;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.worker.Worker;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A route between one start and its stop: it puts the parts together, starts them and stops them. */
final class RunningRoute {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private final RouteJobs jobs;
    private final SourceWatch source;
    private final RouteParts parts;
    private final List<Worker> workers;
    private final RouteSync sync;
    private final RouteReplays replays;
    private final OrderFollower orders;
    private final RouteReport report;

    RunningRoute(
            Route route,
            Surroundings around,
            BridgeServices services,
            IdleIntervals idle,
            RouteMetrics metrics,
            Throttle throttle) {
        ClusterPair clusters = around.clusters();
        Notices notices = new Notices(route.id());
        Losses losses = new Losses(route, metrics, notices);
        this.jobs = new RouteJobs(route.clientId(), around.scheduler());
        TargetTopics targets = new TargetTopics(route, clusters, () -> jobs.runSoon(TopicSync.class));
        EarlierCopies earlier = new EarlierCopies(route, around.routes(), clusters, metrics, notices);
        this.source = new SourceWatch(
                route, clusters, targets, earlier, this::readOrders, losses, notices, idle.look(), jobs::runSoon);
        this.parts =
                RouteParts.of(route, clusters, services, source, idle, throttle, targets, losses, metrics, notices);
        this.workers = new WorkerFactory(parts).forRoute(source, services.instanceId(), around.routes());
        this.sync = new RouteSync(parts, source, workers);
        this.replays = new RouteReplays(parts, source, jobs);
        this.orders = new OrderFollower(
                route,
                workers,
                replays,
                ControlTopic.of(clusters.source()),
                throttle,
                parts.failures().skips(),
                notices);
        this.report = new RouteReport(parts, source, workers, jobs, sync, replays);
    }

    private void readOrders() {
        orders.read();
    }

    void start() {
        Route route = parts.route();
        LOG.info(
                "Route {} copies {} from the {} to the {} cluster, as group {}",
                route.id(),
                route.source().topics(),
                parts.clusters().source().alias(),
                parts.clusters().target().alias(),
                route.source().group());
        jobs.schedule(source);
        sync.jobs().forEach(jobs::schedule);
        report.jobs().forEach(jobs::schedule);
        Optional.ofNullable(parts.letters()).ifPresent(jobs::schedule);
        workers.forEach(Worker::start);
    }

    void requestStop() {
        jobs.stopReporting();
        workers.forEach(Worker::requestStop);
    }

    void awaitStop() {
        replays.stop();
        workers.forEach(Worker::awaitStop);
        jobs.stopAll();
        parts.failures().close();
        sync.close();
    }

    LastRound runLastRound() {
        return sync.runLastRound(report::problems);
    }

    OrderFollower orders() {
        return orders;
    }

    RouteReplays replays() {
        return replays;
    }

    RouteReport report() {
        return report;
    }

    RouteErrors errors() {
        return parts.errors();
    }
}
