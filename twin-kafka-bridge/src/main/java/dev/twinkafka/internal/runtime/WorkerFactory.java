package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.RecordPath;
import dev.twinkafka.internal.path.RecordSender;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.delivery.AtLeastOnceDelivery;
import dev.twinkafka.internal.path.delivery.CheckpointLog;
import dev.twinkafka.internal.path.delivery.Delivery;
import dev.twinkafka.internal.path.delivery.DeliveryCounts;
import dev.twinkafka.internal.path.delivery.ExactlyOnceDelivery;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.failure.FailureHandling;
import dev.twinkafka.internal.path.forward.ForwardingPath;
import dev.twinkafka.internal.path.intake.IdleIntervals;
import dev.twinkafka.internal.path.intake.Intake;
import dev.twinkafka.internal.path.intake.PositionGuard;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.path.intake.RouteFeed;
import dev.twinkafka.internal.path.intake.SourceConsumer;
import dev.twinkafka.internal.path.intake.Throttle;
import dev.twinkafka.internal.path.transform.RecordTransformer;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.LetterKeeper;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.topic.BatchModule;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.RestoredHeaders;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.worker.Committer;
import dev.twinkafka.internal.worker.PollLoop;
import dev.twinkafka.internal.worker.Positioner;
import dev.twinkafka.internal.worker.Subscription;
import dev.twinkafka.internal.worker.TargetRecovery;
import dev.twinkafka.internal.worker.Worker;
import dev.twinkafka.internal.worker.WorkerSlot;
import io.micrometer.core.instrument.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Puts a route's workers together. Each part is handed what it uses, and nothing else. */
record WorkerFactory(
        Clock clock,
        Route route,
        ClusterPair clusters,
        IdleIntervals idle,
        Throttle throttle,
        RecordTransformer transformer,
        FailureHandling failures,
        TargetTopics targets,
        CheckpointLog checkpoints,
        Losses losses,
        @Nullable LetterKeeper letters,
        RouteMetrics metrics,
        RouteErrors errors,
        Notices notices) {

    /** @param runsExpected whether a route of this application may forward batches to this one's source */
    Worker forRoute(WorkerSlot slot, Subscription subscription, boolean runsExpected) {
        Optional<String> obstacle = route.copy() == CopyMode.BATCHES ? BatchModule.obstacle() : Optional.empty();
        obstacle.ifPresent(why -> notices.warn("batches", "Records are copied one by one, because " + why));
        return create(
                slot,
                subscription,
                () -> route.writesProvenance()
                        ? new RouteFeed(
                                new RestoredHeaders(clusters.source(), slot.name(), runsExpected || route.writesRuns()))
                        : RecordFeed.ALL,
                route.copy() == CopyMode.BATCHES && obstacle.isEmpty());
    }

    Worker create(WorkerSlot slot, Subscription subscription, RecordFeed feed) {
        return create(slot, subscription, () -> feed, false);
    }

    private Worker create(WorkerSlot slot, Subscription subscription, Supplier<RecordFeed> feeds, boolean forwards) {
        Map<TopicPartition, Positioner.UncommittedPosition> uncommittedPositions = new HashMap<>();
        return new Worker(
                slot.name(),
                subscription,
                singleRecords -> {
                    SourceConsumer consumer = SourceConsumer.create(
                            clusters.source(),
                            route,
                            idle,
                            subscription.source(),
                            slot.name(),
                            slot.memberId(),
                            Optional.ofNullable(subscription.view())
                                    .map(view -> view.partitions(route.source().partitions())
                                            .size())
                                    .orElse(0),
                            singleRecords);
                    Map<TopicPartition, Lane> lanes = new ConcurrentHashMap<>();
                    Function<RecordFeed, RecordPath> records =
                            feed -> recordPath(slot, consumer, lanes, feed, subscription.source());
                    PartitionPath path =
                            forwards ? forwardingPath(slot, feeds.get(), records) : records.apply(feeds.get());
                    Committer committer = new Committer(
                            route,
                            clusters,
                            subscription,
                            consumer.client(),
                            targets.pairings(),
                            metrics,
                            errors,
                            clock);
                    Positioner positioner = new Positioner(
                            clusters,
                            subscription,
                            path,
                            committer,
                            new TargetRecovery(
                                    route,
                                    subscription.source().onGap(),
                                    clusters,
                                    targets,
                                    losses,
                                    errors,
                                    () -> letters != null && letters.hasReplayed()),
                            uncommittedPositions,
                            targets.pairings(),
                            losses,
                            errors,
                            clock);
                    return new PollLoop(
                            subscription,
                            consumer.client(),
                            lanes,
                            positioner,
                            path,
                            committer,
                            idle.fetchWait(),
                            clock);
                },
                clusters,
                errors);
    }

    private PartitionPath forwardingPath(WorkerSlot slot, RecordFeed feed, Function<RecordFeed, RecordPath> records) {
        return new ForwardingPath(
                new ForwardingPath.Parts(
                        route, clusters, targets, transformer.schemaIds(), throttle, metrics, errors, notices, clock),
                slot.name(),
                feed,
                records);
    }

    private RecordPath recordPath(
            WorkerSlot slot,
            SourceConsumer consumer,
            Map<TopicPartition, Lane> lanes,
            RecordFeed feed,
            Route.Source reading) {
        RouteProducers producers = new RouteProducers(
                clusters.target(), slot.name(), route.limits().maxRecordBytes());
        DeliveryCounts counts = new DeliveryCounts(metrics);
        Delivery delivery = slot.delivery() == DeliveryMode.EXACTLY_ONCE
                ? new ExactlyOnceDelivery(
                        lanes.values(), route, clusters, producers, targets, checkpoints, counts, errors, clock)
                : new AtLeastOnceDelivery(
                        lanes.values(), producers, targets, route.limits().maxBufferBytes(), counts, errors, clock);
        RecordSender sender =
                new RecordSender(route, feed, transformer, throttle, producers, delivery, failures, slot.name(), clock);
        PositionGuard guard =
                new PositionGuard(consumer, clusters.source(), route, reading, losses, targets, errors, clock);
        Intake intake = new Intake(
                route,
                lanes,
                consumer,
                feed,
                throttle,
                guard,
                sender::admit,
                lane -> failures.skipUnreadable(lane, metrics),
                errors,
                clock);
        return new RecordPath(lanes.values(), clusters, intake, guard, sender, delivery, targets, clock);
    }
}
