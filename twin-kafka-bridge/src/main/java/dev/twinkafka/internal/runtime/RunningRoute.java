package dev.twinkafka.internal.runtime;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.bridge.RouteStatus;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.delivery.CheckpointLog;
import dev.twinkafka.internal.path.failure.DeadLetters;
import dev.twinkafka.internal.path.failure.FailureHandling;
import dev.twinkafka.internal.path.failure.Skips;
import dev.twinkafka.internal.path.intake.IdleIntervals;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.path.transform.RecordTransformer;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.LetterKeeper;
import dev.twinkafka.internal.runtime.replay.Replay;
import dev.twinkafka.internal.runtime.replay.SupersededLetters;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.sync.AclSyncJob;
import dev.twinkafka.internal.sync.EarlierCopies;
import dev.twinkafka.internal.sync.GroupSyncJob;
import dev.twinkafka.internal.sync.Job;
import dev.twinkafka.internal.sync.LagWatch;
import dev.twinkafka.internal.sync.MirrorMakerJob;
import dev.twinkafka.internal.sync.SourceWatch;
import dev.twinkafka.internal.sync.TopicSync;
import dev.twinkafka.internal.sync.acl.AclSync;
import dev.twinkafka.internal.sync.group.GroupSync;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.worker.Worker;
import dev.twinkafka.internal.worker.WorkerSlot;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A route between one start and its stop: it builds the workers and the jobs, starts them and stops them. */
final class RunningRoute implements OrderFollower.Subject {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private static final int MAX_PROBLEMS = 10;
    /** The jobs that workers need until they have stopped. */
    private static final List<Class<? extends Job>> WATCHING = List.of(SourceWatch.class, TopicSync.class);

    private static final List<Class<? extends Job>> REPORTING = List.of(
            LagWatch.class,
            GroupSyncJob.class,
            AclSyncJob.class,
            MirrorMakerJob.class,
            LetterKeeper.class,
            RouteMonitor.class);

    private final Route route;
    private final String name;
    private final JobScheduler scheduler;
    private final Map<Class<? extends Job>, JobScheduler.Scheduled> jobs = new ConcurrentHashMap<>();
    private final Notices notices;
    private final SourceWatch source;
    private final TopicSync topics;
    private final Map<String, DeadLetters> deadLetters = new ConcurrentHashMap<>();
    private final ControlTopic control;
    private final OrderFollower orders;
    private final WorkerFactory parts;
    private final List<Worker> workers;
    private final LagWatch lag;
    private final @Nullable GroupSyncJob groups;
    private final @Nullable AclSyncJob acls;
    private final @Nullable MirrorMakerJob mirrorMaker;
    private final @Nullable LetterKeeper letterKeeper;

    private final RouteMonitor monitor;
    private volatile @Nullable Replay replay;

    RunningRoute(
            Route route,
            Surroundings around,
            BridgeServices services,
            IdleIntervals idle,
            RouteMetrics metrics,
            Throttle throttle) {
        this.route = route;
        this.name = "twin-kafka-" + route.id();
        this.scheduler = around.scheduler();
        ClusterPair clusters = around.clusters();
        this.notices = new Notices(route.id());
        RouteErrors errors = new RouteErrors(route.id(), metrics);
        Losses losses = new Losses(route, metrics, notices);
        TargetTopics targets = new TargetTopics(route, clusters, () -> runSoon(TopicSync.class));
        CheckpointLog checkpoints = new CheckpointLog(route, clusters);
        EarlierCopies earlier = new EarlierCopies(
                route, around.routes(), clusters, around.onSource(), around.onTarget(), metrics, notices);
        this.control = around.onSource();
        this.source = new SourceWatch(
                route, clusters, targets, earlier, this::readOrders, losses, notices, idle.look(), this::runSoon);
        this.topics = new TopicSync(route, clusters, source, targets, checkpoints, notices, idle.look());
        String deadLetterTopic = route.failures().deadLetterTopic();
        Function<String, DeadLetters> writers = topic -> deadLetters.computeIfAbsent(
                topic, key -> new DeadLetters(route, clusters.source(), key, source::topicNames));
        this.letterKeeper = deadLetterTopic == null ? null : new LetterKeeper(route, control, source, notices);
        Skips skips = new Skips(writers);
        this.orders = new OrderFollower(route, this, control, throttle, skips, notices);
        this.parts = new WorkerFactory(
                Clock.SYSTEM,
                route,
                clusters,
                idle,
                throttle,
                new RecordTransformer(route, clusters, services.schemas(), services.tracing(), targets, metrics),
                new FailureHandling(
                        route,
                        clusters.source(),
                        deadLetterTopic == null ? null : writers.apply(deadLetterTopic),
                        skips,
                        errors),
                targets,
                checkpoints,
                losses,
                letterKeeper,
                metrics,
                errors,
                notices);
        boolean runsExpected = around.routes().stream()
                .anyMatch(other -> other.writesRuns() && other.to().equals(route.from()));
        Object instance = services.instanceId() != null
                ? services.instanceId()
                : clusters.source().consumerSettings().get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        this.workers = IntStream.range(0, route.limits().concurrency())
                .mapToObj(index -> newWorker(index, instance, runsExpected))
                .toList();
        this.lag = new LagWatch(clusters, source, workers, targets, notices, idle.look());
        this.groups = route.syncGroups() == null
                ? null
                : new GroupSyncJob(
                        new GroupSync(route, around.onSource(), around.onTarget(), targets), source, workers, notices);
        this.mirrorMaker = route.source().start().afterMirrorMaker() ? new MirrorMakerJob(route, clusters) : null;
        this.acls = route.migration().syncAcls()
                ? new AclSyncJob(
                        route.id(), new AclSync(route, around.onSource(), around.onTarget()), source, clusters, notices)
                : null;
        this.monitor = new RouteMonitor(
                route.id(),
                this::problems,
                () -> clusters.identified() && topics.checked(),
                lag,
                throttle,
                errors,
                idle.report());
    }

    private void readOrders() {
        control.refresh();
        orders.obey();
    }

    OrderFollower orders() {
        return orders;
    }

    RouteErrors errors() {
        return parts.errors();
    }

    @Override
    public List<Worker> workers() {
        return workers;
    }

    private Worker newWorker(int index, @Nullable Object instance, boolean runsExpected) {
        String memberId = instance == null ? null : instance + "-" + route.id() + "-" + index;
        return parts.forRoute(new WorkerSlot(name + "-" + index, memberId, route.delivery()), source, runsExpected);
    }

    void start() {
        LOG.info(
                "Route {} copies {} from the {} to the {} cluster, as group {}",
                route.id(),
                route.source().topics(),
                parts.clusters().source().alias(),
                parts.clusters().target().alias(),
                route.source().group());
        Stream.<Job>of(source, topics, lag, monitor, groups, acls, mirrorMaker, letterKeeper)
                .filter(Objects::nonNull)
                .forEach(this::schedule);
        workers.forEach(Worker::start);
    }

    private void schedule(Job job) {
        // While the entry is made, a job that asks for this one waits.
        jobs.compute(job.getClass(), (type, earlier) -> scheduler.schedule(name + " " + type.getSimpleName(), job));
    }

    private void runSoon(Class<? extends Job> type) {
        jobs.computeIfPresent(type, (key, job) -> {
            job.runSoon();
            return job;
        });
    }

    private Stream<JobScheduler.Scheduled> scheduled(List<Class<? extends Job>> types) {
        return types.stream().map(jobs::get).filter(Objects::nonNull);
    }

    void requestStop() {
        scheduled(REPORTING).forEach(JobScheduler.Scheduled::stop);
        workers.forEach(Worker::requestStop);
    }

    void awaitStop() {
        Optional.ofNullable(replay).ifPresent(Replay::stop);
        workers.forEach(Worker::awaitStop);
        jobs.values().forEach(JobScheduler.Scheduled::stop);
        deadLetters.values().forEach(DeadLetters::close);
        Optional.ofNullable(groups).ifPresent(GroupSyncJob::close);
    }

    /** Returns the one that is under way, if there is one. */
    @Override
    public synchronized Replay beginReplay(Set<String> only) {
        Replay current = replay;
        if (current == null || current.finished()) {
            WorkerSlot slot = new WorkerSlot(name + "-replay", null, DeliveryMode.AT_LEAST_ONCE);
            current = new Replay(
                    route,
                    control,
                    only,
                    source,
                    new SupersededLetters(route, parts.clusters(), source, parts.transformer(), slot.name()),
                    Objects.requireNonNull(letterKeeper),
                    parts.metrics(),
                    letters -> parts.create(slot, letters, letters));
            replay = current;
            current.start();
            schedule(current);
        }
        return current;
    }

    /** One last round for every topic, whichever instance holds it. */
    LastRound runLastRound() {
        SourceView view = source.viewWhileRunning();
        if (view == null) {
            throw new KafkaException("Route " + route.id() + " has not reached both clusters: "
                    + problems().map(Problem::message).toList());
        }
        topics.finish(view);
        SyncReport synced = groups == null ? SyncReport.NONE : groups.finish(view);
        if (groups != null && parts.targets().linksInUse(view).stream().anyMatch(link -> link.shape() == null)) {
            // A group may have asked for the target of an empty topic.
            topics.finish(view);
            synced = groups.finish(view);
        }
        List<String> warnings = new ArrayList<>(
                route.migration().topicSettings().isEmpty()
                        ? List.of()
                        : parts.targets().differences());
        Stream<Problem> ofAcls = acls == null ? Stream.empty() : acls.finish(view, warnings::addAll).stream();
        return new LastRound(
                Stream.of(problems(), parts.targets().problems().stream(), ofAcls)
                        .flatMap(Function.identity())
                        .distinct()
                        .toList(),
                synced,
                warnings);
    }

    private Stream<Lane> lanes() {
        return workers.stream().flatMap(Worker::lanes);
    }

    private Stream<Problem> problems() {
        return Stream.of(
                        scheduled(WATCHING).flatMap(JobScheduler.Scheduled::problems),
                        workers.stream().flatMap(Worker::problems),
                        lanes().flatMap(Lane::problems),
                        scheduled(REPORTING).flatMap(JobScheduler.Scheduled::problems))
                .flatMap(Function.identity());
    }

    /** What its status has in words, less its standing orders, which the control topic tells of too. */
    List<Problem> problemsAndNotices() {
        return Stream.concat(
                        problems(),
                        notices.allBut(OrderFollower.STANDING).stream()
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

    RouteStatus status() {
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
        Replay latest = replay;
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
                notices.all(),
                parts.errors().last(),
                partitions,
                groups == null ? List.of() : groups.positions(),
                latest == null ? null : latest.status(),
                behind < 0 ? null : lag.age(),
                route.from().label(),
                route.to().label(),
                outages.stream().map(ClusterName::label).collect(Collectors.toSet()));
    }
}
