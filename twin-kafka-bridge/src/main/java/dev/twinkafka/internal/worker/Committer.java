package dev.twinkafka.internal.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.OtherClusterException;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.status.RouteMetrics;
import dev.twinkafka.internal.topic.Pairings;
import dev.twinkafka.internal.topic.SourceView;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits lanes' settled offsets to the source group, and nothing else. */
public final class Committer {

    static final Duration TIMEOUT = Duration.ofSeconds(5);
    /** How long a stop waits for a rebalance to end: a little more than a dead member holds one up. */
    static final Duration REBALANCE = Duration.ofSeconds(12);

    private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
    /** Offsets of a quiet partition are committed again now and then, so that they do not expire. */
    private static final long REFRESH_NANOS = TimeUnit.MINUTES.toNanos(10);

    private record Revision(int pairings, boolean targetKnown) {}

    private final Route route;
    private final ClusterPair clusters;
    private final Subscription subscription;
    private final Consumer<byte[], byte[]> consumer;
    private final Pairings pairings;
    private final RouteMetrics metrics;
    private final RouteErrors errors;
    private final Clock clock;

    private @Nullable TargetCluster target;
    private long committedAt;
    private long refreshedAt;
    /** What the notes were made from when all were last committed. */
    private Revision noted = new Revision(0, false);

    private boolean inFlight;
    private @Nullable Long failingSince;
    private volatile @Nullable Problem problem;

    public Committer(
            Route route,
            ClusterPair clusters,
            Subscription subscription,
            Consumer<byte[], byte[]> consumer,
            Pairings pairings,
            RouteMetrics metrics,
            RouteErrors errors,
            Clock clock) {
        this.route = route;
        this.clusters = clusters;
        this.subscription = subscription;
        this.consumer = consumer;
        this.pairings = pairings;
        this.metrics = metrics;
        this.errors = errors;
        this.clock = clock;
        this.committedAt = clock.monotonicTime();
        this.refreshedAt = committedAt;
    }

    void commitIfDue(Collection<Lane> lanes) {
        long now = clock.monotonicTime();
        if (inFlight || now - committedAt < route.limits().commitInterval().toNanos()) {
            return;
        }
        committedAt = now;
        Revision revision = revision();
        boolean all = !revision.equals(noted) || now - refreshedAt > REFRESH_NANOS;
        List<Lane> due = lanes.stream()
                .filter(lane -> lane.positioned()
                        && (all
                                || lane.settled() != lane.committed()
                                || !lane.note().isCommitted()
                                || lane.blockedAt() != lane.notedBlock()))
                .toList();
        if (due.isEmpty()) {
            recover();
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = offsetsOf(due);
        Map<Lane, Integer> revisions = revisionsOf(due);
        inFlight = true;
        commitAsync(offsets, error -> {
            inFlight = false;
            if (error != null) {
                failed(error);
                return;
            }
            committed(revisions, offsets);
            if (all) {
                noted = revision;
                refreshedAt = now;
            }
        });
    }

    /** @throws KafkaException if the group does not take the offsets, as when this member has been replaced */
    void commitNow(List<Lane> lanes, Map<TopicPartition, OffsetAndMetadata> others) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(others);
        offsets.putAll(offsetsOf(lanes));
        if (offsets.isEmpty()) {
            return;
        }
        OtherClusterException replaced = clusters.source().replacement();
        if (replaced != null) {
            throw replaced;
        }
        slicesOf(offsets).forEach(slice -> consumer.commitSync(slice, TIMEOUT));
        committed(revisionsOf(lanes), offsets);
    }

    /**
     * For lanes that are leaving. A group takes no commit while it rebalances, as in any rolling restart, and only
     * polling ends that.
     *
     * @param timeout how long to poll for; zero within a rebalance listener
     */
    void commitLast(Collection<Lane> leaving, Duration timeout) {
        long deadline = clock.monotonicTime() + timeout.toNanos();
        while (true) {
            try {
                List<Lane> due = leaving.stream()
                        .filter(this::mayCommit)
                        .filter(lane -> lane.unsettled().end() || needsLastCommit(lane))
                        .toList();
                if (due.stream().anyMatch(this::needsLastCommit)) {
                    commitNow(due, Map.of());
                } else if (!due.isEmpty() && clusters.source().replacement() == null) {
                    // This only spares the next owner a look at the target, which is not worth waiting for.
                    commitAsync(offsetsOf(due), error -> {});
                }
                return;
            } catch (KafkaException e) {
                if (!(e instanceof RebalanceInProgressException) || clock.monotonicTime() - deadline >= 0) {
                    LOG.warn(
                            "Route {} could not commit its last offsets, so the next owner may repeat some records: {}",
                            route.id(),
                            clusters.source().describe(e));
                    return;
                }
                consumer.pause(consumer.assignment());
                consumer.poll(Duration.ofMillis(100));
            }
        }
    }

    /** @param done is told once all have their answer, of an error if any has one */
    private void commitAsync(
            Map<TopicPartition, OffsetAndMetadata> offsets, java.util.function.Consumer<@Nullable Exception> done) {
        List<Map<TopicPartition, OffsetAndMetadata>> slices = slicesOf(offsets);
        List<Optional<Exception>> answers = new ArrayList<>();
        slices.forEach(slice -> consumer.commitAsync(slice, (ignored, error) -> {
            answers.add(Optional.ofNullable(error));
            if (answers.size() == slices.size()) {
                done.accept(
                        answers.stream().flatMap(Optional::stream).findFirst().orElse(null));
            }
        }));
    }

    private List<Map<TopicPartition, OffsetAndMetadata>> slicesOf(Map<TopicPartition, OffsetAndMetadata> offsets) {
        return CommitSlices.of(route.source().group(), offsets);
    }

    private boolean mayCommit(Lane lane) {
        SourceView view = subscription.view();
        return lane.positioned()
                && lane.state() != Lane.State.RECREATED
                && (view == null || view.topics().containsKey(lane.partition().topic()));
    }

    private boolean needsLastCommit(Lane lane) {
        return lane.committed() != lane.settled()
                || !lane.note().isCommitted()
                || !revision().equals(noted);
    }

    private Revision revision() {
        return new Revision(pairings.revision(), clusters.distinct());
    }

    boolean awaitsAnswer() {
        return inFlight;
    }

    @Nullable
    Problem problem() {
        return problem;
    }

    /** The note for the offset at which a new group begins a partition. */
    String startNote(TopicPartition partition, TopicInfo topic, @Nullable Long checkpointEpoch, long offset) {
        return subscription
                .noteFor(
                        partition,
                        new OffsetNote(
                                topic.id(),
                                checkpointEpoch,
                                Map.of(),
                                target(),
                                null,
                                null,
                                Set.of(),
                                -1,
                                CopyState.UNKNOWN.withFrom(offset).withBeyond(CopyState.Beyond.NOTHING),
                                OffsetNote.Traits.of(route)))
                .format();
    }

    private String note(Lane lane) {
        TopicPartition partition = lane.partition();
        Map<String, OffsetNote.Pairing> decided = pairings.of(lane.topic());
        Map<String, OffsetNote.Pairing> own = new HashMap<>();
        lane.note()
                .targetIds()
                .forEach((name, id) -> Optional.ofNullable(decided.get(name))
                        .ifPresent(pairing -> own.put(
                                name,
                                new OffsetNote.Pairing(
                                        pairing.samePartitions(), pairing.settings(), id, pairing.shared()))));
        Set<Integer> carried =
                partition.partition() == route.source().firstPartition() ? pairings.carried(lane.topic()) : Set.of();
        return subscription
                .noteFor(
                        partition,
                        new OffsetNote(
                                lane.topic().id(),
                                lane.checkpointEpoch(),
                                own,
                                target(),
                                lane.targetLoss().toStore(),
                                null,
                                carried,
                                lane.blockedAt(),
                                lane.note().state().withBeyond(lane.unsettled().toStore()),
                                OffsetNote.Traits.of(route)))
                .format();
    }

    private @Nullable TargetCluster target() {
        target = target != null ? target : TargetCluster.of(clusters);
        return target;
    }

    private Map<TopicPartition, OffsetAndMetadata> offsetsOf(List<Lane> lanes) {
        return lanes.stream()
                .collect(Collectors.toMap(
                        Lane::partition, lane -> lane.settledPosition().withNote(note(lane))));
    }

    private static Map<Lane, Integer> revisionsOf(List<Lane> lanes) {
        return lanes.stream()
                .collect(Collectors.toMap(lane -> lane, lane -> lane.note().revision()));
    }

    private void committed(Map<Lane, Integer> revisions, Map<TopicPartition, OffsetAndMetadata> offsets) {
        for (Map.Entry<Lane, Integer> revision : revisions.entrySet()) {
            Lane lane = revision.getKey();
            OffsetAndMetadata offset = requireNonNull(offsets.get(lane.partition()));
            lane.committed(offset.offset());
            lane.note().committed(revision.getValue());
            if (lane.blockedAt() >= 0 || lane.notedBlock() >= 0) {
                lane.notedBlock(OffsetNote.parse(offset.metadata()).blockedAt());
            }
        }
        metrics.committed();
        recover();
    }

    private void recover() {
        failingSince = null;
        problem = null;
    }

    /** A commit fails in every rebalance, and the next one makes up for it; only a run of failures is news. */
    private void failed(Exception error) {
        long now = clock.monotonicTime();
        failingSince = requireNonNullElse(failingSince, now);
        if (now - failingSince > TIMEOUT.toNanos() && !(error instanceof RebalanceInProgressException)) {
            problem = errors.outage(clusters.source(), error);
        }
    }
}
