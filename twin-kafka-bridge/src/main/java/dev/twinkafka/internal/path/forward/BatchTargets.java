package dev.twinkafka.internal.path.forward;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.batches.BatchWriter;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.topic.TargetLink;
import dev.twinkafka.internal.topic.TargetTopics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** Finds the target of a lane that has batches, and has its run begun. The poll thread calls it. */
final class BatchTargets {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Route route;
    private final String sourceAlias;
    private final TargetTopics targets;
    private final RunStarter starter;
    private final Executor background;
    private final Notices notices;
    private final Map<TopicPartition, RunStarter.Request> wanted = new HashMap<>();
    private CompletableFuture<Void> starting = CompletableFuture.completedFuture(null);

    BatchTargets(
            Route route,
            String sourceAlias,
            TargetTopics targets,
            RunStarter starter,
            Executor background,
            Notices notices) {
        this.route = route;
        this.sourceAlias = sourceAlias;
        this.targets = targets;
        this.starter = starter;
        this.background = background;
        this.notices = notices;
    }

    /** A run of rewritten batches stores nothing, so those of all lanes are begun together, before any is needed. */
    boolean beginsEarly(BatchLane lane) {
        return route.copy() == CopyMode.RECORDS && lane.run == null;
    }

    /** Returns whether the lane has a run on the target as it is now. A lane that cannot get one gives up. */
    boolean prepare(BatchLane lane, long now) {
        BatchLane.Target target = lane.target;
        if (target == null) {
            address(lane, now);
            return false;
        }
        TargetLink.Shape shape = target.link().shape();
        CompletableFuture<BatchLane.Run> run = requireNonNull(lane.starting);
        if (shape == null || shape.topicId() != target.shape().topicId() || run.isCancelled()) {
            lane.giveUp();
            return false;
        }
        lane.run = run.getNow(null);
        return lane.run != null;
    }

    private void address(BatchLane lane, long now) {
        String topic = lane.source.topic();
        String name = route.fixedTarget(topic, sourceAlias);
        TargetLink link =
                name == null ? null : targets.link(topic, name, requireNonNull(route.fixedDestination()), false);
        TargetLink.Shape shape = link == null ? null : link.shape();
        if (link == null || shape == null) {
            Optional.ofNullable(link).ifPresent(TargetLink::await);
            lacks(lane, now, link == null || link.problem() != null);
        } else if (shape.topicId() == 0 || !route.keepsRecordsInPlace(shape.samePartitions())) {
            if (route.copy() == CopyMode.BATCHES) {
                notices.warn(
                        "batches " + topic,
                        topic + " is copied record by record, because " + link.target()
                                + (shape.topicId() == 0 ? " has no topic id" : " has another partition count"));
            }
            lane.giveUp();
        } else if (!lane.lane.note().writesTo(link.target(), shape.topicId())) {
            // Its earlier copies are in a topic that is gone.
            lane.giveUp();
        } else if (lane.source.partition() >= shape.partitions()) {
            lacks(lane, now, link.problem() != null);
        } else {
            RunStarter.Request request = new RunStarter.Request(
                    lane.lane.topic(),
                    lane.source.partition(),
                    lane.lane.settled(),
                    link.target(),
                    shape.topicId(),
                    new CompletableFuture<>());
            if (starting.isDone()
                    && wanted.putIfAbsent(new TopicPartition(link.target(), lane.source.partition()), request)
                            == null) {
                lane.target = new BatchLane.Target(link, shape);
                lane.starting = request.run();
                request.run().thenRunAsync(() -> {}, background);
                lane.lackingSince = null;
            }
        }
    }

    /** The record path knows how to wait for a target, and says why. */
    static void lacks(BatchLane lane, long now, boolean hopeless) {
        lane.lackingSince = requireNonNullElse(lane.lackingSince, now);
        if (hopeless || now - lane.lackingSince > PATIENCE_NANOS) {
            lane.giveUp();
        }
    }

    /** Begins, together, the runs that were asked for since the last call. */
    void startRuns(Supplier<BatchWriter> writer) {
        if (!wanted.isEmpty()) {
            List<RunStarter.Request> requests = List.copyOf(wanted.values());
            wanted.clear();
            BatchWriter open = writer.get();
            starting = CompletableFuture.runAsync(() -> starter.start(requests, open), background);
        }
    }
}
