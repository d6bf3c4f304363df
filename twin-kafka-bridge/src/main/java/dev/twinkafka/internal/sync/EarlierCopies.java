package dev.twinkafka.internal.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.history.DoubtfulTopics;
import dev.twinkafka.internal.history.HistoryLines;
import dev.twinkafka.internal.history.MirrorMakerWatch;
import dev.twinkafka.internal.history.OldMirrorMaker;
import dev.twinkafka.internal.history.ReturningCopies;
import dev.twinkafka.internal.history.Takeover;
import dev.twinkafka.internal.history.UnknownHistory;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.Start;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.Outcome;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.support.KafkaErrors;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.worker.StartingPoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Decides where a route's partitions begin in the light of what was copied before it. Any thread may use it. */
public final class EarlierCopies {

    /** A poll thread goes back to its group after this long, and asks again for the rest. */
    private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long WORTH_PASSING = 500;

    private final Route route;
    private final List<Route> routes;
    private final ClusterPair clusters;
    private final ControlTopic onSource;
    private final ControlTopic onTarget;
    private final RouteMetrics metrics;
    private final Notices notices;
    private @Nullable MirrorMakerWatch mirrorMaker;
    private volatile boolean topicsDecided;
    private @Nullable Map<TopicIdPartition, Long> quietStarts;

    public EarlierCopies(Route route, List<Route> routes, ClusterPair clusters, RouteMetrics metrics, Notices notices) {

        this.route = route;
        this.routes = routes;
        this.clusters = clusters;
        this.onSource = ControlTopic.of(clusters.source());
        this.onTarget = ControlTopic.of(clusters.target());
        this.metrics = metrics;
        this.notices = notices;
    }

    Map<TopicPartition, StartingPoint> startingPoints(List<StartingPoint.Question> questions) {
        Map<TopicPartition, StartingPoint> points = new HashMap<>();
        List<StartingPoint.Question> fresh =
                questions.stream().filter(question -> !question.stored()).toList();
        Start start = route.source().start();
        if ((start.afterMirrorMaker() || start.oldReset() != null) && !questions.isEmpty()) {
            Problem obstacle = obstacle();
            if (obstacle != null) {
                hold(questions, obstacle, points);
                return points;
            }
        }
        if (start.afterMirrorMaker() && !fresh.isEmpty()) {
            takeOver(fresh, points);
        } else if (start.oldReset() != null && !start.oldReset().equals("earliest")) {
            Map<TopicIdPartition, Long> starts = quietStarts();
            for (StartingPoint.Question question : fresh) {
                TopicIdPartition key = new TopicIdPartition(question.topic().id(), question.partition());
                long offset = Math.max(question.offset(), starts.getOrDefault(key, 0L));
                points.put(question.partition(), new StartingPoint(offset, offset, null, () -> starts.remove(key)));
            }
        }
        if ((route.loopPrevention() || route.maxHops() != null) && !questions.isEmpty()) {
            passReturning(questions, points);
        }
        return points;
    }

    private static void hold(
            List<StartingPoint.Question> questions, Problem problem, Map<TopicPartition, StartingPoint> points) {
        questions.forEach(question -> points.put(question.partition(), StartingPoint.held(problem)));
    }

    private SourceView view() {
        return SourceView.look(clusters.source().readingAdmin(), route.source());
    }

    private synchronized MirrorMakerWatch mirrorMaker() {
        if (mirrorMaker == null) {
            mirrorMaker = new MirrorMakerWatch(route, clusters.source(), clusters.target());
        }
        return mirrorMaker;
    }

    /** Once, before any worker has committed over the old MirrorMaker's offsets. */
    private synchronized Map<TopicIdPartition, Long> quietStarts() {
        if (quietStarts == null) {
            quietStarts = new ConcurrentHashMap<>(OldMirrorMaker.quietStarts(route, view(), clusters.source()));
        }
        return quietStarts;
    }

    /** What keeps the route from going on after MirrorMaker in any partition. */
    private @Nullable Problem obstacle() {
        SourceView undecided = topicsDecided ? null : view();
        try {
            Optional<String> question = undecided == null
                    ? Optional.empty()
                    : DoubtfulTopics.question(route, undecided, clusters.source(), clusters.target());
            topicsDecided = question.isEmpty();
            return question.map(text -> Problem.blocked(text + "."))
                    .or(() -> route.source().start().afterMirrorMaker()
                            ? mirrorMaker().running().map(text -> Problem.outage(clusters.target(), text))
                            : Optional.empty())
                    .orElse(null);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            return outage(e);
        }
    }

    private void takeOver(List<StartingPoint.Question> fresh, Map<TopicPartition, StartingPoint> points) {
        Problem unknown = identifyTarget();
        if (unknown != null) {
            hold(fresh, unknown, points);
            return;
        }
        List<String> warnings = new ArrayList<>();
        Predicate<TopicPartition> mirroredHere = mirroredHere();
        SourceView withOldRecords =
                requireNonNull(route.source().start().mirrorMaker()).latest() ? view() : null;
        try (Takeover takeover = new Takeover(route, clusters.source(), onTarget, mirroredHere, warnings::add)) {
            Optional<String> copying = mirrorMaker()
                    .stillCopying(
                            takeover.offsets(),
                            fresh.stream()
                                    .flatMap(question -> Stream.ofNullable(takeover.copyOf(question.partition())))
                                    .toList());
            if (copying.isPresent()) {
                hold(fresh, Problem.outage(clusters.target(), copying.get()), points);
                return;
            }
            Optional.ofNullable(withOldRecords).ifPresent(takeover::leaveOldRecords);
            long began = System.nanoTime();
            for (StartingPoint.Question question : fresh) {
                points.put(
                        question.partition(),
                        System.nanoTime() - began > TURN_NANOS ? StartingPoint.held(null) : begin(takeover, question));
            }
            onTarget.write(takeover.drawn());
            if (!warnings.isEmpty()) {
                notices.show("takeover", warnings);
            }
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            hold(fresh, outage(e), points);
        }
    }

    /** The source partitions that the flow the other way writes, by its line or by MirrorMaker's offsets. */
    private Predicate<TopicPartition> mirroredHere() {
        HistoryLines lines = HistoryLines.read(onSource);
        UnknownHistory history = new UnknownHistory(route, routes, clusters.source(), clusters.target());
        long target = TopicLocation.hash(clusters.target());
        return partition -> lines.drawnFor(
                                partition,
                                target,
                                String.valueOf(route.fixedTarget(
                                        partition.topic(), clusters.source().alias())))
                        .isPresent()
                || history.cameFromTarget(partition);
    }

    private StartingPoint begin(Takeover takeover, StartingPoint.Question question) {
        return KafkaErrors.recovering(
                () -> {
                    long offset = takeover.begin(question.topic(), question.partition(), question.offset());
                    return new StartingPoint(
                            offset, takeover.foundCopies(question.partition()) ? -1 : offset, null, () -> {});
                },
                error -> StartingPoint.held(
                        error instanceof Takeover.Refused
                                ? Problem.blocked(String.valueOf(error.getMessage()))
                                : outage(error)));
    }

    private Problem outage(KafkaException error) {
        return Problem.outage(clusters.target(), error, clusters.source());
    }

    private void passReturning(List<StartingPoint.Question> questions, Map<TopicPartition, StartingPoint> points) {
        boolean denied = onSource.refresh() == ControlTopic.Access.DENIED;
        HistoryLines lines = HistoryLines.in(onSource);
        Set<TopicPartition> backlogs = backlogs(questions);
        Problem unknown = !backlogs.isEmpty()
                        || questions.stream()
                                .anyMatch(question ->
                                        !lines.of(question.partition()).isEmpty())
                ? identifyTarget()
                : null;
        UnknownHistory history = new UnknownHistory(route, routes, clusters.source(), clusters.target());
        Long began = null;
        try (ReturningCopies returning = new ReturningCopies(route, clusters.source(), clusters.target())) {
            for (StartingPoint.Question question : questions) {
                TopicPartition partition = question.partition();
                StartingPoint earlier = points.get(partition);
                long from = earlier == null ? question.offset() : earlier.offset();
                boolean hasLine = !lines.of(partition).isEmpty();
                if (from < 0 || (question.stored() && !hasLine)) {
                    continue;
                }
                Problem holding = hasLine
                        ? unknown
                        : route.loopPrevention()
                                ? KafkaErrors.recovering(() -> history.holding(partition, denied), this::outage)
                                : null;
                if (holding != null || (began != null && System.nanoTime() - began > TURN_NANOS)) {
                    points.put(partition, StartingPoint.held(holding));
                } else if (unknown == null) {
                    long line = hasLine ? Math.max(from, lineOf(question, lines)) : from;
                    long to = backlogs.contains(partition) ? returning.pass(question.topic(), partition, line) : line;
                    if (to > from) {
                        long copiedFrom = earlier == null || earlier.copiedFrom() >= 0 ? to : -1;
                        points.put(
                                partition,
                                new StartingPoint(
                                        to, copiedFrom, null, () -> metrics.settled(Outcome.LOOPED, to - from)));
                    }
                    // From here, so that what the first partition had to load for all does not use up the turn.
                    began = requireNonNullElse(began, System.nanoTime());
                }
            }
        }
    }

    /** The new partitions that hold enough to be worth passing. */
    private Set<TopicPartition> backlogs(List<StartingPoint.Question> questions) {
        List<StartingPoint.Question> fresh =
                questions.stream().filter(question -> !question.stored()).toList();
        Map<TopicPartition, Long> ends = clusters.source()
                .readingAdmin()
                .stableEnds(
                        fresh.stream().map(StartingPoint.Question::partition).toList())
                .found();
        return fresh.stream()
                .filter(question -> ends.getOrDefault(question.partition(), 0L) - question.offset() >= WORTH_PASSING)
                .map(StartingPoint.Question::partition)
                .collect(Collectors.toSet());
    }

    private long lineOf(StartingPoint.Question question, HistoryLines lines) {
        return lines.returningBelow(
                route,
                question.topic(),
                question.partition().partition(),
                TopicLocation.hash(clusters.target()),
                route.fixedTarget(question.topic().name(), clusters.source().alias()));
    }

    /** Returns why the target is not known, if it is not. */
    private @Nullable Problem identifyTarget() {
        KafkaException error = clusters.distinct() ? null : KafkaErrors.of(clusters.target()::writingAdmin);
        if (error != null) {
            return outage(error);
        }
        return clusters.distinct()
                ? null
                : Problem.outage(clusters.target(), "it has not yet been told apart from the source");
    }
}
