package dev.twinkafka.internal.sync;

import dev.twinkafka.bridge.Bridges;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.PinnedCluster;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicSelection;
import dev.twinkafka.internal.status.Notices;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.internal.topic.TargetTopics;
import dev.twinkafka.internal.worker.StartingPoint;
import dev.twinkafka.internal.worker.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out which topics a route is to read, and whether its group's offsets are its own. */
public final class SourceWatch implements Job, Subscription {

    private static final Logger LOG = LoggerFactory.getLogger(Bridges.class);
    private static final int MAX_LISTED = 20;

    private final Route route;
    private final ClusterPair clusters;
    private final TargetTopics targets;
    private final EarlierCopies earlierCopies;
    private final Runnable readOrders;
    private final Losses losses;
    private final Notices notices;
    private final Duration interval;
    private final Consumer<Class<? extends Job>> runSoon;

    private volatile @Nullable SourceView view;
    /** Those that existed at the first look, until this process has seen the group with offsets. */
    private volatile List<TopicPartition> awaitingStart = List.of();
    /** Whether the group's offsets are for this route's target, or for none yet. */
    private volatile boolean ownsGroup;

    private volatile Map<TopicPartition, OffsetAndMetadata> groupOffsets = Map.of();
    private volatile @Nullable Problem conflict;
    private volatile @Nullable Problem outage;

    public SourceWatch(
            Route route,
            ClusterPair clusters,
            TargetTopics targets,
            EarlierCopies earlierCopies,
            Runnable readOrders,
            Losses losses,
            Notices notices,
            Duration interval,
            Consumer<Class<? extends Job>> runSoon) {
        this.route = route;
        this.clusters = clusters;
        this.targets = targets;
        this.earlierCopies = earlierCopies;
        this.readOrders = readOrders;
        this.losses = losses;
        this.notices = notices;
        this.interval = interval;
        this.runSoon = runSoon;
    }

    @Override
    public Duration run() {
        PinnedCluster cluster = clusters.source();
        try {
            AdminCalls admin = cluster.readingAdmin();
            SourceView before = view;
            SourceView current = SourceView.look(admin, source());
            Map<TopicPartition, OffsetAndMetadata> offsets = admin.groups().committed(source().group());
            if (before != null && !current.equals(before)) {
                cluster.confirm(admin);
            }
            if (cluster.clusterId().isEmpty()) {
                return Duration.ofMillis(100);
            }
            if (before == null) {
                // A standing pause must hold from the first record.
                readOrders.run();
            }
            checkOwner(current, offsets);
            if (before == null && !source().start().fromBeginning()) {
                awaitingStart = current.partitions(source().partitions());
            }
            // Also on an instance that holds no partition, and may be given one later.
            if (awaitingStart.stream().anyMatch(offsets::containsKey)) {
                awaitingStart = List.of();
            }
            if (!current.equals(before)) {
                view = current;
                announce(before, current);
                runSoon.accept(TopicSync.class);
            }
            outage = current.denied().isEmpty()
                    ? null
                    : Problem.outage(cluster, "not authorized to read " + current.denied());
            return current.topics().isEmpty() || !current.missing().isEmpty() || outage != null || !ownsGroup
                    ? SOON
                    : interval;
        } catch (KafkaException e) {
            outage = Problem.outage(cluster, e);
            return SOON;
        }
    }

    /** At each look, since two copies to different clusters may have begun at the same moment. */
    private void checkOwner(SourceView current, Map<TopicPartition, OffsetAndMetadata> offsets) {
        TargetCluster own = TargetCluster.of(clusters);
        boolean owns = TargetCluster.mayAdopt(own, offsets, current.topics().keySet());
        boolean news = owns && (!ownsGroup || !current.equals(view));
        if (news) {
            targets.pairings().recall(offsets);
            targets.pairings().forgetReplaced(current).forEach(losses::sourceRecreated);
        }
        groupOffsets = offsets;
        conflict = owns || own == null ? null : Problem.blocked(TargetCluster.conflict(route, clusters.target()));
        ownsGroup = owns;
        if (news) {
            runSoon.accept(TopicSync.class);
        }
    }

    private void announce(@Nullable SourceView before, SourceView current) {
        TopicSelection selection = source().topics();
        String excluded = current.excluded().isEmpty()
                ? ""
                : "; left out: " + Printable.list(current.excluded(), ", ", MAX_LISTED);
        if (!current.missing().isEmpty()) {
            notices.warn(
                    "selection",
                    "waiting for " + Printable.list(current.missing(), ", ", MAX_LISTED) + " to exist on the source");
        } else {
            notices.show(
                    "selection",
                    current.topics().isEmpty() && selection.isPattern()
                            ? List.of("the pattern " + selection + " matches no topic" + excluded)
                            : List.of());
        }
        if (selection.isPattern()
                && !topicNames().isEmpty()
                && (before == null || !before.topics().keySet().equals(topicNames()))) {
            LOG.info(
                    "Route {}: the pattern {} matches {}{}",
                    route.id(),
                    selection,
                    Printable.list(topicNames(), ", ", MAX_LISTED),
                    excluded);
        }
    }

    /** The group's offsets, while the route waits to learn whether they are for its target. */
    @Nullable
    Map<TopicPartition, OffsetAndMetadata> offsetsAwaitingTarget() {
        return !ownsGroup && !clusters.distinct() && view != null ? groupOffsets : null;
    }

    public Set<String> topicNames() {
        SourceView current = view;
        return current == null ? Set.of() : current.topics().keySet();
    }

    /** The view while records may cross; else null. */
    public @Nullable SourceView viewWhileRunning() {
        return clusters.identified() && mayRead() ? view : null;
    }

    @Override
    public Stream<Problem> problems() {
        Stream<Problem> replaced = Stream.of(clusters.source(), clusters.target())
                .flatMap(cluster ->
                        Stream.ofNullable(cluster.replacement()).map(error -> Problem.outage(cluster, error)));
        return Stream.concat(replaced, Stream.of(conflict, outage).filter(Objects::nonNull));
    }

    @Override
    public Route.Source source() {
        return route.source();
    }

    @Override
    public @Nullable SourceView view() {
        return view;
    }

    @Override
    public boolean mayRead() {
        return view != null && ownsGroup && clusters.source().replacement() == null;
    }

    @Override
    public List<TopicPartition> awaitingStart() {
        return awaitingStart;
    }

    @Override
    public Map<TopicPartition, StartingPoint> startingPoints(List<StartingPoint.Question> partitions) {
        return earlierCopies.startingPoints(partitions);
    }

    /** If the group's offsets vanish later, their topics were made again and the start no longer applies. */
    @Override
    public void positioned() {
        awaitingStart = List.of();
        runSoon.accept(LagWatch.class);
    }

    @Override
    public void lookAgain() {
        runSoon.accept(SourceWatch.class);
    }
}
