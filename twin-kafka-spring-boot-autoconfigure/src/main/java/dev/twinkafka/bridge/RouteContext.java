package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.cluster.PinnedCluster;
import dev.twinkafka.cluster.Side;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.TargetEvents;
import dev.twinkafka.mirror.TargetTopics;
import dev.twinkafka.route.Printable;
import dev.twinkafka.route.RecordFault;
import dev.twinkafka.route.Route;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the threads of one running route share. All of it is safe for any of them. */
final class RouteContext implements TargetEvents {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);

    private static final int MAX_MESSAGE = 1_000;

    private final Route route;

    private final PinnedCluster source;

    private final PinnedCluster target;

    private final Losses losses;

    private final CheckpointTopic checkpointTopic;

    private final LagWatch lagWatch;

    private final IdlePace idlePace;

    private final RouteMetrics metrics;

    private final BooleanSupplier paused;

    private final ProducerTuning tuning;

    private final Throttle throttle;

    private final Notices notices;

    private final TopicWatch watch;

    private final TargetTopics targets;

    private final RecordPath path;

    private final @Nullable DeadLetters deadLetters;

    private final LogSpacing faultLogs = new LogSpacing();

    private volatile RouteStatus.@Nullable LastError lastError;

    RouteContext(
            Route route,
            BridgeServices services,
            Map<Side, PinnedCluster> clusters,
            IdlePace idlePace,
            RouteMetrics metrics,
            BooleanSupplier paused) {
        this.route = route;
        this.source = requireNonNull(clusters.get(route.from()));
        this.target = requireNonNull(clusters.get(route.to()));
        this.idlePace = idlePace;
        this.metrics = metrics;
        this.paused = paused;
        this.tuning = new ProducerTuning(target.producerSettings(), route.pace().maxRecordBytes());
        this.throttle = new Throttle(route.pace().maxBytesPerSecond());
        this.notices = new Notices(route.id());
        this.watch = new TopicWatch(this, route);
        this.lagWatch = new LagWatch(this, route);
        this.losses = new Losses(route, source, target, metrics, notices);
        this.checkpointTopic = new CheckpointTopic(target, route.source().group());
        this.targets = new TargetTopics(route, source, target, this);
        this.path = new RecordPath(route, source, target, services, targets, metrics);
        String deadLetterTopic = route.failures().deadLetterTopic();
        this.deadLetters = deadLetterTopic == null ? null : new DeadLetters(route, source, deadLetterTopic);
    }

    /** Counts and remembers a cluster's refusal. */
    Problem outage(Cluster cluster, Throwable error) {
        return report(Problem.outage(cluster, error));
    }

    Problem report(Problem problem) {
        metrics.failed();
        remember(problem.message());
        return problem;
    }

    void remember(String message) {
        lastError = new RouteStatus.LastError(Instant.now(), message);
    }

    void reportFault(String message, Transfer transfer, RecordFault fault) {
        report(Problem.blocked(message));
        Trace trace = transfer.trace;
        if (trace != null) {
            trace.failed(RecordFault.permanent(message));
        }
        if (faultLogs.due(System.nanoTime())) {
            // The frames only: a cause's message may hold record content, and is in the line already, escaped.
            Throwable cause = fault.getCause();
            String frames = cause == null
                    ? ""
                    : Arrays.stream(cause.getStackTrace())
                            .limit(8)
                            .map(frame -> "\n\tat " + frame)
                            .collect(Collectors.joining());
            LOG.warn(
                    "Route {}: {} (further faults are counted, and logged now and then){}",
                    route.id(),
                    message,
                    frames);
        }
    }

    @Override
    public void refreshWanted() {
        watch.refreshTargets();
    }

    @Override
    public void notice(String key, String message) {
        notices.warn(key, message);
    }

    @Override
    public Optional<String> targetDeleted(SourceTopic topic, String name) {
        return losses.targetDeleted(topic, name);
    }

    Losses losses() {
        return losses;
    }

    LagWatch lagWatch() {
        return lagWatch;
    }

    CheckpointTopic checkpointTopic() {
        return checkpointTopic;
    }

    /** Text that may hold record content, made safe to show. */
    String printable(String text) {
        return Printable.of(text, MAX_MESSAGE);
    }

    RouteStatus.@Nullable LastError lastError() {
        return lastError;
    }

    Route route() {
        return route;
    }

    PinnedCluster source() {
        return source;
    }

    PinnedCluster target() {
        return target;
    }

    IdlePace idlePace() {
        return idlePace;
    }

    RouteMetrics metrics() {
        return metrics;
    }

    boolean paused() {
        return paused.getAsBoolean();
    }

    ProducerTuning tuning() {
        return tuning;
    }

    Throttle throttle() {
        return throttle;
    }

    Notices notices() {
        return notices;
    }

    TopicWatch watch() {
        return watch;
    }

    TargetTopics targets() {
        return targets;
    }

    RecordPath path() {
        return path;
    }

    @Nullable
    DeadLetters deadLetters() {
        return deadLetters;
    }
}
