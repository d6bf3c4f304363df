package dev.twinkafka.internal.runtime;

import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.RecordPath;
import dev.twinkafka.internal.path.RecordSender;
import dev.twinkafka.internal.path.TailSearch;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.path.delivery.AtLeastOnceDelivery;
import dev.twinkafka.internal.path.delivery.Delivery;
import dev.twinkafka.internal.path.delivery.DeliveryCounts;
import dev.twinkafka.internal.path.delivery.ExactlyOnceDelivery;
import dev.twinkafka.internal.path.delivery.RouteProducers;
import dev.twinkafka.internal.path.forward.ForwardingPath;
import dev.twinkafka.internal.path.intake.IdleIntervals;
import dev.twinkafka.internal.path.intake.Intake;
import dev.twinkafka.internal.path.intake.PositionGuard;
import dev.twinkafka.internal.path.intake.RecordFeed;
import dev.twinkafka.internal.path.intake.RouteFeed;
import dev.twinkafka.internal.path.intake.SourceConsumer;
import dev.twinkafka.internal.route.CopyMode;
import dev.twinkafka.internal.route.DeliveryMode;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.runtime.replay.LetterKeeper;
import dev.twinkafka.internal.runtime.replay.Replay;
import dev.twinkafka.internal.topic.BatchFit;
import dev.twinkafka.internal.topic.BatchModule;
import dev.twinkafka.internal.topic.RestoredHeaders;
import dev.twinkafka.internal.worker.Committer;
import dev.twinkafka.internal.worker.PollLoop;
import dev.twinkafka.internal.worker.Positioner;
import dev.twinkafka.internal.worker.Subscription;
import dev.twinkafka.internal.worker.TargetRecovery;
import dev.twinkafka.internal.worker.Worker;
import dev.twinkafka.internal.worker.WorkerSlot;
import io.micrometer.core.instrument.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Puts a route's workers together. Each part is handed what it uses, and nothing else. */
final class WorkerFactory {

    private static final Clock CLOCK = Clock.SYSTEM;

    private final RouteParts parts;
    private final Route route;
    private final ClusterPair clusters;

    WorkerFactory(RouteParts parts) {
        this.parts = parts;
        this.route = parts.route();
        this.clusters = parts.clusters();
    }

    /**
     * @param instanceId this process's name for static membership, unless the consumer's settings are to give it
     * @param routes all of the application's
     */
    List<Worker> forRoute(Subscription subscription, @Nullable String instanceId, List<Route> routes) {
        boolean runsExpected = routes.stream()
                .anyMatch(other -> other.writesRuns() && other.to().equals(route.from()));
        Object instance = instanceId != null
                ? instanceId
                : clusters.source().consumerSettings().get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        return IntStream.range(0, route.limits().concurrency())
                .mapToObj(index -> new WorkerSlot(
                        route.clientId() + "-" + index,
                        instance == null ? null : instance + "-" + route.id() + "-" + index,
                        route.delivery()))
                .map(slot -> forSlot(slot, subscription, runsExpected))
                .toList();
    }

    /** @param runsExpected whether a route of this application may forward batches to this one's source */
    private Worker forSlot(WorkerSlot slot, Subscription subscription, boolean runsExpected) {
        Optional<String> obstacle = route.copy() == CopyMode.BATCHES ? BatchModule.obstacle() : Optional.empty();
        obstacle.ifPresent(why -> parts.notices().warn("batches", "Records are copied one by one, because " + why));
        return create(
                slot,
                subscription,
                parts.idle(),
                () -> route.writesProvenance()
                        ? new RouteFeed(
                                new RestoredHeaders(clusters.source(), slot.name(), runsExpected || route.writesRuns()))
                        : RecordFeed.ALL,
                () -> route.copy() == CopyMode.BATCHES
                        ? obstacle.isEmpty()
                        : BatchFit.mayRewrite(route, clusters.source(), clusters.target()));
    }

    Worker forReplay(WorkerSlot slot, Replay replay) {
        return create(slot, replay, IdleIntervals.REPLAY, () -> replay, () -> false);
    }

    private Worker create(
            WorkerSlot slot,
            Subscription subscription,
            IdleIntervals idle,
            Supplier<RecordFeed> feeds,
            BooleanSupplier takesBatches) {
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
                    PartitionPath path = takesBatches.getAsBoolean()
                            ? forwardingPath(slot, feeds.get(), records)
                            : records.apply(feeds.get());
                    Committer committer = new Committer(
                            route,
                            clusters,
                            subscription,
                            consumer.client(),
                            parts.targets().pairings(),
                            parts.metrics(),
                            parts.errors(),
                            CLOCK);
                    Positioner positioner = new Positioner(
                            clusters,
                            subscription,
                            path,
                            committer,
                            new TargetRecovery(
                                    route,
                                    subscription.source().onGap(),
                                    clusters,
                                    parts.targets(),
                                    parts.losses(),
                                    parts.errors(),
                                    () -> Optional.ofNullable(parts.letters())
                                            .filter(LetterKeeper::hasReplayed)
                                            .isPresent()),
                            uncommittedPositions,
                            parts.targets().pairings(),
                            parts.losses(),
                            parts.errors(),
                            CLOCK);
                    return new PollLoop(
                            subscription,
                            consumer.client(),
                            lanes,
                            positioner,
                            path,
                            committer,
                            idle.fetchWait(),
                            CLOCK);
                },
                clusters,
                parts.errors());
    }

    private PartitionPath forwardingPath(WorkerSlot slot, RecordFeed feed, Function<RecordFeed, RecordPath> records) {
        return new ForwardingPath(
                new ForwardingPath.Parts(
                        route,
                        clusters,
                        parts.targets(),
                        parts.transformer(),
                        parts.throttle(),
                        parts.metrics(),
                        parts.errors(),
                        parts.notices(),
                        CLOCK),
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
        DeliveryCounts counts = new DeliveryCounts(parts.metrics());
        Delivery delivery = slot.delivery() == DeliveryMode.EXACTLY_ONCE
                ? new ExactlyOnceDelivery(
                        lanes.values(),
                        route,
                        clusters,
                        producers,
                        parts.targets(),
                        parts.checkpoints(),
                        counts,
                        parts.errors(),
                        CLOCK)
                : new AtLeastOnceDelivery(
                        lanes.values(),
                        producers,
                        parts.targets(),
                        route.limits().maxBufferBytes(),
                        counts,
                        parts.errors(),
                        CLOCK);
        RecordSender sender = new RecordSender(
                route,
                feed,
                parts.transformer(),
                parts.throttle(),
                producers,
                delivery,
                parts.failures(),
                new TailSearch(route, clusters, parts.notices(), slot.name()),
                slot.name(),
                CLOCK);
        PositionGuard guard = new PositionGuard(
                consumer, clusters.source(), route, reading, parts.losses(), parts.targets(), parts.errors(), CLOCK);
        Intake intake = new Intake(
                route,
                lanes,
                consumer,
                feed,
                parts.throttle(),
                guard,
                sender::admit,
                lane -> parts.failures().skipUnreadable(lane, parts.metrics()),
                parts.errors(),
                CLOCK);
        return new RecordPath(lanes.values(), clusters, intake, guard, sender, delivery, parts.targets(), CLOCK);
    }
}
