package dev.twinkafka.bridge;

import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.GroupSync;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.TargetTopics;
import dev.twinkafka.route.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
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

    private final Repeater lagLooks;

    private final Repeater reports;

    private final @Nullable GroupSync groupSync;

    private final @Nullable Repeater groupSyncs;

    private final LogSpacing troubleLogs = new LogSpacing();

    private volatile Map<TopicPartition, Long> ends = Map.of();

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
        this.lagLooks = new Repeater(name + "-lag", this::lookAtEnds);
        this.reports = new Repeater(name + "-report", this::report);
        GroupSync sync =
                route.syncGroups() == null ? null : new GroupSync(route, services.clusters(), context.targets());
        this.groupSync = sync;
        this.groupSyncs = sync == null ? null : new Repeater(name + "-groups", () -> syncOwnGroups(sync));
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
        repeaters().forEach(Repeater::start);
    }

    void requestStop() {
        repeaters().forEach(Repeater::stop);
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

    private Stream<Repeater> repeaters() {
        return Stream.of(lagLooks, reports, groupSyncs).filter(Objects::nonNull);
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
    void finishUp() {
        SourceView view = context.watch().view();
        if (view == null || !context.watch().clustersIdentified()) {
            throw new KafkaException("Route " + route.id() + " has not reached both clusters: "
                    + problems().map(Problem::message).toList());
        }
        // A new topic takes a second pass to be seen.
        for (int pass = 0; pass < 20 && context.targets().refresh(view) == TargetTopics.Progress.CHANGED; pass++) {
            LockSupport.parkNanos(TopicWatch.AFTER_CHANGE.toNanos());
        }
        if (groupSync != null) {
            groupSync.sync(view, topic -> true, true);
        }
    }

    /** Each topic's groups are synced by the instance that holds its first partition, so that no two write at once. */
    private Duration syncOwnGroups(GroupSync sync) {
        SourceView view = context.watch().view();
        int first = route.source().partitions().stream().min(Integer::compare).orElse(0);
        Set<String> own = lanes().filter(lane -> lane.partition.partition() == first)
                .map(lane -> lane.partition.topic())
                .collect(Collectors.toSet());
        if (view == null
                || own.isEmpty()
                || !context.watch().clustersIdentified()
                || context.watch().problems().findAny().isPresent()) {
            return Duration.ofSeconds(1);
        }
        try {
            sync.sync(view, own::contains, false);
            context.notices().clear("groups");
        } catch (InterruptException stopping) {
            LOG.debug("Route {} stopped while syncing groups", route.id());
        } catch (KafkaException e) {
            context.notices()
                    .warn(
                            "groups",
                            "syncing groups failed: "
                                    + context.target()
                                            .describe(new KafkaException(
                                                    context.source().describe(e))));
        }
        return Duration.ofSeconds(2);
    }

    /** The ends come from the brokers, since a paused consumer no longer hears of them. */
    private Duration lookAtEnds() {
        SourceView view = context.watch().view();
        try {
            ends = AdminCalls.ends(
                    context.source().readingAdmin(),
                    lanes().map(lane -> lane.partition)
                            .filter(partition -> view != null && view.topics().containsKey(partition.topic()))
                            .toList());
        } catch (KafkaException e) {
            LOG.debug(
                    "Route {} keeps its last known lag: {}",
                    route.id(),
                    context.source().describe(e));
        }
        if (ends.isEmpty()) {
            return Duration.ofSeconds(1);
        }
        return state() == RouteStatus.State.RUNNING && lag() == 0
                ? context.idlePace().look()
                : Duration.ofSeconds(2);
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
                        lanes().flatMap(RouteRun::problemsOf))
                .flatMap(Function.identity());
    }

    RouteStatus.State state() {
        return stateWith(problems().toList());
    }

    private RouteStatus.State stateWith(List<Problem> problems) {
        if (context.paused()) {
            return RouteStatus.State.PAUSED;
        }
        if (!problems.isEmpty()) {
            return problems.stream().anyMatch(problem -> problem.outage() == null)
                    ? RouteStatus.State.BLOCKED
                    : RouteStatus.State.WAITING;
        }
        boolean ready = context.watch().clustersIdentified()
                && workers.stream().allMatch(Worker::joined)
                && lanes().allMatch(lane -> lane.settled() >= 0);
        return ready ? RouteStatus.State.RUNNING : RouteStatus.State.STARTING;
    }

    long lag() {
        return lanes().mapToLong(this::lagOf).sum();
    }

    private long lagOf(Lane lane) {
        long settled = lane.settled();
        return settled < 0 ? 0 : Math.max(0, ends.getOrDefault(lane.partition, settled) - settled);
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
                        lagOf(lane),
                        problemsOf(lane).map(Problem::message).findFirst().orElse(null)))
                .sorted(Comparator.comparing(RouteStatus.Partition::topic)
                        .thenComparing(RouteStatus.Partition::partition))
                .toList();
        Replay latest = replay;
        return new RouteStatus(
                route.id(),
                stateWith(problems),
                route.from(),
                route.source().group(),
                view == null
                        ? route.source().topics().names()
                        : List.copyOf(view.topics().keySet()),
                partitions.stream().mapToLong(RouteStatus.Partition::lag).sum(),
                context.metrics().counts(),
                problems.stream().map(Problem::message).limit(MAX_PROBLEMS).toList(),
                problems.stream().map(Problem::outage).filter(Objects::nonNull).collect(Collectors.toSet()),
                context.notices().all(),
                context.lastError(),
                partitions,
                groupSync == null ? List.of() : groupSync.positions(),
                latest == null ? null : latest.status());
    }
}
