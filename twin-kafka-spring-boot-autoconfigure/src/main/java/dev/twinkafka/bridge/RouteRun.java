package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.SyncReport;
import dev.twinkafka.mirror.TargetTopics;
import dev.twinkafka.route.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A route between one start and its stop: its workers, and the threads that watch and report on them. */
final class RouteRun {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private static final int MAX_PROBLEMS = 10;

    private final RouteContext context;

    private final Route route;

    private final List<Worker> workers = new ArrayList<>();

    private final Repeater reports;

    private final @Nullable GroupSyncJob groupSync;

    private final LogSpacing troubleLogs = new LogSpacing();

    private volatile @Nullable Replay replay;

    private RouteStatus.State loggedState = RouteStatus.State.STARTING;

    RouteRun(RouteContext context, BridgeServices services) {
        this.context = context;
        this.route = context.route();
        String name = "twin-kafka-" + route.id();
        Object instance = services.instanceId() != null
                ? services.instanceId()
                : context.source().consumerSettings().get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        for (int i = 0; i < route.pace().concurrency(); i++) {
            String memberId = instance == null ? null : instance + "-" + route.id() + "-" + i;
            workers.add(new Worker(
                    context,
                    context.watch(),
                    new Worker.Seat(name + "-" + i, i, route.pace().concurrency(), memberId, route.delivery())));
        }

        this.reports = new Repeater(name + "-report", this::report);
        this.groupSync = route.syncGroups() == null ? null : new GroupSyncJob(context, this::lanes);
    }

    void start() {
        LOG.info(
                "Route {} copies {} from the {} to the {} cluster, as group {}",
                route.id(),
                route.source().topics(),
                context.source().alias(),
                context.target().alias(),
                route.source().group());
        context.watch().start();
        workers.forEach(Worker::start);
        context.lagWatch().start(this::lanes);
        reports.start();
        if (groupSync != null) {
            groupSync.start();
        }
    }

    void requestStop() {
        context.lagWatch().stop();
        reports.stop();
        if (groupSync != null) {
            groupSync.requestStop();
        }
        workers.forEach(Worker::requestStop);
    }

    void awaitStop() {
        Replay running = replay;
        if (running != null) {
            running.stop();
        }
        workers.forEach(Worker::awaitStop);
        context.watch().stop();
        DeadLetters deadLetters = context.deadLetters();
        if (deadLetters != null) {
            deadLetters.close();
        }
        if (groupSync != null) {
            groupSync.close();
        }
    }

    synchronized CompletableFuture<Long> replay(String deadLetterTopic) {
        Replay current = replay;
        if (current == null || !current.status().running()) {
            current = new Replay(context, deadLetterTopic);
            replay = current;
            current.start();
        }
        return current.result();
    }

    /** One last round for every topic, whichever instance holds it. */
    Finish finishUp() {
        SourceView view = context.watch().view();
        if (view == null
                || !context.watch().clustersIdentified()
                || !context.watch().mayRead()) {
            throw new KafkaException("Route " + route.id() + " has not reached both clusters: "
                    + problems().map(Problem::message).toList());
        }
        // A new topic takes a second pass to be seen.
        for (int pass = 0; pass < 20 && context.targets().refresh(view) == TargetTopics.Progress.CHANGED; pass++) {
            LockSupport.parkNanos(TopicWatch.AFTER_CHANGE.toNanos());
        }
        SyncReport groups = groupSync == null ? SyncReport.NONE : groupSync.finish(view);
        Map<Boolean, List<String>> byCause = Stream.concat(problems(), context.targets().problems().stream())
                .distinct()
                .collect(Collectors.partitioningBy(
                        problem -> problem.outage() == null,
                        Collectors.mapping(Problem::message, Collectors.toList())));
        return new Finish(requireNonNull(byCause.get(true)), requireNonNull(byCause.get(false)), groups);
    }

    private Duration report() {
        RouteStatus.State state = state();
        Optional<Problem> problem = problems().min(Comparator.comparing(found -> found.outage() != null));
        if (problem.isPresent()) {
            context.remember(problem.get().message());
            boolean newlyBlocked = state == RouteStatus.State.BLOCKED && loggedState != state;
            if (troubleLogs.due(System.nanoTime()) || newlyBlocked) {
                LOG.warn("Route {} is {}. {}", route.id(), state, problem.get().message());
                loggedState = state;
            }
        } else if (state == RouteStatus.State.RUNNING && loggedState != state) {
            LOG.info("Route {} is running{}", route.id(), loggedState == RouteStatus.State.STARTING ? "" : " again");
            loggedState = state;
        }
        context.notices().differences(context.targets().differences());
        return state == RouteStatus.State.RUNNING ? context.idlePace().report() : Duration.ofSeconds(1);
    }

    private Stream<Lane> lanes() {
        return workers.stream().flatMap(Worker::lanes);
    }

    private static Stream<Problem> problemsOf(Lane lane) {
        return Stream.of(lane.problem, lane.sourceProblem).filter(Objects::nonNull);
    }

    private Stream<Problem> problems() {
        return Stream.of(
                        context.watch().problems(),
                        workers.stream().flatMap(Worker::problems),
                        lanes().flatMap(RouteRun::problemsOf),
                        context.targets().losses(),
                        context.lagWatch().problems(),
                        groupSync == null ? Stream.<Problem>empty() : groupSync.problems(),
                        reports.failure())
                .flatMap(Function.identity());
    }

    RouteStatus.State state() {
        return stateWith(problems().toList(), lag());
    }

    private RouteStatus.State stateWith(List<Problem> problems, long lag) {
        if (context.paused()) {
            return RouteStatus.State.PAUSED;
        }
        if (!problems.isEmpty()) {
            return problems.stream().anyMatch(problem -> problem.outage() == null)
                    ? RouteStatus.State.BLOCKED
                    : RouteStatus.State.WAITING;
        }
        boolean ready =
                context.watch().clustersIdentified() && context.targets().checked() && lag != LagWatch.UNKNOWN;
        return ready ? RouteStatus.State.RUNNING : RouteStatus.State.STARTING;
    }

    long lag() {
        return lagOf(context.lagWatch().positions());
    }

    /** Unknown unless every worker knows its partitions, and every partition its lag. */
    private long lagOf(Map<TopicPartition, Long> positions) {
        if (context.watch().offsetsAwaitingTarget() == null && !workers.stream().allMatch(Worker::joined)) {
            return LagWatch.UNKNOWN;
        }
        LongSummaryStatistics lags = positions.entrySet().stream()
                .mapToLong(position -> context.lagWatch().lagOf(position.getKey(), position.getValue()))
                .summaryStatistics();
        return lags.getMin() < 0 || context.lagWatch().age() == null ? LagWatch.UNKNOWN : lags.getSum();
    }

    long blockedPartitions() {
        return lanes().filter(lane -> problemsOf(lane).anyMatch(problem -> problem.outage() == null))
                .count();
    }

    RouteStatus status() {
        SourceView view = context.watch().view();
        List<Problem> problems = problems().distinct().toList();
        List<RouteStatus.Partition> partitions = lanes().map(lane -> new RouteStatus.Partition(
                        lane.partition.topic(),
                        lane.partition.partition(),
                        lane.settled(),
                        context.lagWatch().lagOf(lane.partition, lane.validated ? lane.settled() : LagWatch.UNKNOWN),
                        problemsOf(lane).map(Problem::message).findFirst().orElse(null)))
                .sorted(Comparator.comparing(RouteStatus.Partition::topic)
                        .thenComparing(RouteStatus.Partition::partition))
                .toList();
        Replay latest = replay;
        long lag = lag();
        return new RouteStatus(
                route.id(),
                stateWith(problems, lag),
                route.from(),
                route.source().group(),
                view == null
                        ? route.source().topics().names()
                        : List.copyOf(view.topics().keySet()),
                lag,
                context.metrics().counts(),
                problems.stream().map(Problem::message).limit(MAX_PROBLEMS).toList(),
                problems.stream().map(Problem::outage).filter(Objects::nonNull).collect(Collectors.toSet()),
                context.notices().all(),
                context.lastError(),
                partitions,
                groupSync == null ? List.of() : groupSync.positions(),
                latest == null ? null : latest.status(),
                lag < 0 ? null : context.lagWatch().age());
    }
}
