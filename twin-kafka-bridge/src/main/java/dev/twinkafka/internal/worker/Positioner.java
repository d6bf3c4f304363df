package dev.twinkafka.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.CopyState;
import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.checkpoint.TargetCluster;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.ClusterPair;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.admin.Answers;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.path.PartitionPath;
import dev.twinkafka.internal.path.buffer.Lane;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.status.Backoff;
import dev.twinkafka.internal.status.RouteErrors;
import dev.twinkafka.internal.topic.Losses;
import dev.twinkafka.internal.topic.Pairings;
import dev.twinkafka.internal.topic.SourceView;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Finds where newly assigned lanes begin: the delivery's checkpoint, else the group's offset, else the route's start. */
public final class Positioner {

    /** What a lane had done beyond its last commit when it was lost. */
    public record UncommittedPosition(Uuid topicId, long committed, LogPosition settled) {}

    /** How long a lane whose partition did not answer is left out, so that the others can move meanwhile. */
    private static final Duration AFTER_SILENCE = Duration.ofSeconds(15);

    private final ClusterPair clusters;
    private final Subscription subscription;
    private final PartitionPath path;
    private final Committer committer;
    private final TargetRecovery recovery;
    private final Map<TopicPartition, UncommittedPosition> uncommittedPositions;
    private final Pairings pairings;
    private final Losses losses;
    private final RouteErrors errors;
    private final Backoff backoff;
    private volatile @Nullable Problem problem;

    /** @param uncommittedPositions the worker's, which outlast its consumer */
    public Positioner(
            ClusterPair clusters,
            Subscription subscription,
            PartitionPath path,
            Committer committer,
            TargetRecovery recovery,
            Map<TopicPartition, UncommittedPosition> uncommittedPositions,
            Pairings pairings,
            Losses losses,
            RouteErrors errors,
            Clock clock) {
        this.clusters = clusters;
        this.subscription = subscription;
        this.path = path;
        this.committer = committer;
        this.recovery = recovery;
        this.uncommittedPositions = uncommittedPositions;
        this.pairings = pairings;
        this.losses = losses;
        this.errors = errors;
        this.backoff = new Backoff(clock);
    }

    void rememberUncommitted(Lane lane) {
        if (lane.positioned() && lane.settled() > lane.committed()) {
            uncommittedPositions.put(
                    lane.partition(),
                    new UncommittedPosition(lane.topic().id(), lane.committed(), lane.settledPosition()));
        }
    }

    /** Positions the lanes that need it, or arranges to try again. It may block for some seconds. */
    void position(Collection<Lane> all) {
        List<Lane> lanes = new ArrayList<>();
        for (Lane lane : all) {
            if (!lane.positioned() && !lane.positioning().waiting()) {
                lanes.add(lane);
            }
        }
        if (lanes.isEmpty()) {
            problem = null;
            return;
        }
        if (backoff.waiting()) {
            return;
        }
        Cluster asked = clusters.source();
        try {
            List<Lane> withOffsets = readGroupOffsets(lanes);
            asked = clusters.target();
            Map<TopicPartition, LogPosition> offsets = withOffsets.isEmpty() ? Map.of() : path.takeOver(withOffsets);
            asked = clusters.source();
            open(
                    withOffsets.stream()
                            .filter(lane -> offsets.containsKey(lane.partition()))
                            .toList(),
                    offsets);
            if (!withOffsets.isEmpty()) {
                subscription.positioned();
            }
            problem = null;
            backoff.reset();
            if (offsets.size() < lanes.size()) {
                backoff.waitFor(Duration.ofMillis(250));
            }
        } catch (RebalanceInProgressException | CommitFailedException e) {
            backoff.waitFor(Backoff.FIRST);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            problem = errors.outage(asked, e);
            backoff.waitLonger();
        }
    }

    @Nullable
    Problem problem() {
        return problem;
    }

    private void open(List<Lane> lanes, Map<TopicPartition, LogPosition> positions) {
        Map<Lane, LogPosition> taken = new HashMap<>();
        Map<Lane, LogPosition> moved = new HashMap<>();
        for (Lane lane : lanes) {
            LogPosition position = requireNonNull(positions.get(lane.partition()));
            if (position.offset() == lane.settled()) {
                taken.put(lane, lane.settledPosition());
            } else {
                moved.put(lane, position);
            }
        }
        taken.putAll(checked(moved));
        Map<Lane, LogPosition> rewound = new HashMap<>();
        recovery.starts(taken).forEach((lane, start) -> {
            if (start.rewound()) {
                rewound.put(lane, start.position());
            } else {
                path.open(lane, start.position());
                Optional.ofNullable(start.hold()).ifPresent(lane::hold);
            }
        });
        rewind(checked(rewound));
    }

    /** The group is told before anything is sent, so that a crash neither hides the loss nor has it made good twice. */
    private void rewind(Map<Lane, LogPosition> positions) {
        positions.forEach((lane, position) ->
                lane.setGroupOffset(lane.topic(), position, path.checkpointEpochAfter(OffsetNote.NONE)));
        positions.keySet().forEach(lane -> lane.unsettled().disregard());
        committer.commitNow(List.copyOf(positions.keySet()), Map.of());
        positions.forEach(path::open);
    }

    /** Leaves out lanes that cannot be positioned now. The commit also proves that this member still owns the rest. */
    private List<Lane> readGroupOffsets(List<Lane> lanes) {
        AdminCalls admin = clusters.source().readingAdmin();
        AdminCalls.Described described = admin.describe(
                lanes.stream().map(lane -> lane.partition().topic()).distinct().toList());
        Map<String, TopicInfo> topics = described.found();
        List<Lane> present =
                lanes.stream().filter(lane -> isPresent(lane, described)).toList();
        // Before the offsets are read: another thread may commit the starts in between.
        List<TopicPartition> awaitingStart = subscription.awaitingStart();
        Map<TopicPartition, OffsetAndMetadata> stored = groupOffsets(admin, present, awaitingStart);
        clusters.source().confirm(admin);
        if (!TargetCluster.mayAdopt(TargetCluster.of(clusters), stored, topics.keySet())) {
            subscription.lookAgain();
            return List.of();
        }
        pairings.recall(stored);
        Map<TopicPartition, OffsetAndMetadata> starts =
                stored.isEmpty() ? startOffsets(admin, awaitingStart) : Map.of();
        stored.putAll(starts);
        Set<TopicPartition> recreated = dropRecreated(stored, topics);

        Answers<TopicPartition, Long> beginnings = admin.beginnings(present.stream()
                .map(Lane::partition)
                .filter(partition -> !stored.containsKey(partition))
                .toList());
        Map<Lane, LogPosition> positions = new HashMap<>();
        for (Lane lane : present) {
            OffsetAndMetadata offset = stored.get(lane.partition());
            if (offset != null) {
                positions.put(
                        lane,
                        pastUncommitted(
                                lane.partition(),
                                requireNonNull(topics.get(lane.partition().topic())),
                                offset));
            } else if (answered(lane, beginnings)) {
                positions.put(lane, new LogPosition(beginnings.get(lane.partition()), null));
            }
        }
        Map<TopicPartition, StartingPoint> points = subscription.startingPoints(positions.entrySet().stream()
                .map(position -> new StartingPoint.Question(
                        requireNonNull(topics.get(position.getKey().partition().topic())),
                        position.getKey().partition(),
                        position.getValue().offset(),
                        stored.containsKey(position.getKey().partition())))
                .toList());
        positions.forEach((lane, position) -> {
            OffsetAndMetadata offset = stored.get(lane.partition());
            OffsetNote note = OffsetNote.parse(offset == null ? null : offset.metadata());
            StartingPoint point = points.get(lane.partition());
            long from = point == null ? position.offset() : point.copiedFrom();
            recovery.recall(
                    lane,
                    note,
                    offset == null ? note.state().withFrom(from).withBeyond(CopyState.Beyond.NOTHING) : note.state(),
                    position.offset());
        });
        present.forEach(lane -> move(lane, points.get(lane.partition()), positions));
        Map<Lane, LogPosition> checked = checked(positions);
        checked.forEach((lane, position) -> setGroupOffset(
                lane,
                requireNonNull(topics.get(lane.partition().topic())),
                position,
                stored.get(lane.partition()),
                recreated));

        List<Lane> committed = commitReadable(List.copyOf(checked.keySet()), starts);
        committed.stream()
                .map(lane -> points.get(lane.partition()))
                .filter(Objects::nonNull)
                .forEach(point -> point.onCommit().run());
        return committed;
    }

    private static void move(Lane lane, @Nullable StartingPoint point, Map<Lane, LogPosition> positions) {
        if (point != null && point.offset() >= 0) {
            positions.put(lane, new LogPosition(point.offset(), null));
        } else if (point != null) {
            positions.remove(lane);
            Problem why = point.problem();
            if (why != null) {
                lane.waitForSource(why);
                lane.positioning().waitFor(Duration.ofSeconds(1));
            }
        }
    }

    private boolean isPresent(Lane lane, AdminCalls.Described described) {
        if (described.leaderless().contains(lane.partition())) {
            lane.waitForSource(Problem.outage(clusters.source(), lane.partition() + " has no leader"));
            return false;
        }
        TopicInfo topic = described.found().get(lane.partition().topic());
        return topic != null && lane.partition().partition() < topic.partitionCount();
    }

    private void setGroupOffset(
            Lane lane,
            TopicInfo topic,
            LogPosition position,
            @Nullable OffsetAndMetadata stored,
            Set<TopicPartition> recreated) {
        OffsetNote note = OffsetNote.parse(stored == null ? null : stored.metadata());
        // Without a topic id, a checkpoint does not show that it is of the earlier topic.
        boolean anyCheckpoint = stored == null && !recreated.contains(lane.partition());
        lane.setGroupOffset(topic, position, path.checkpointEpochAfter(anyCheckpoint ? null : note));
        if (!note.carried().isEmpty()) {
            pairings.carried(topic, note.carried());
        }
    }

    /** The positions, held against their logs as these are now. Leaves out those whose partition does not answer. */
    private Map<Lane, LogPosition> checked(Map<Lane, LogPosition> positions) {
        if (positions.isEmpty()) {
            return Map.of();
        }
        AdminCalls admin = clusters.source().readingAdmin();
        Answers<TopicPartition, LogPosition> ends =
                admin.ends(positions.keySet().stream().map(Lane::partition).toList());
        Map<Lane, LogPosition> checked = new HashMap<>();
        positions.forEach((lane, position) -> {
            if (!answered(lane, ends)) {
                return;
            }
            LogPosition end = ends.get(lane.partition());
            PositionCheck.Verdict verdict = PositionCheck.of(position, end);
            long offset = position.offset();
            if (verdict == PositionCheck.Verdict.LOST) {
                offset = admin.beginning(lane.partition());
                losses.sourceTruncated(lane.partition(), position.offset(), offset, false);
                lane.note().state(lane.note().state().cutAt(offset));
                lane.unsettled().disregard();
            }
            lane.validated(verdict != PositionCheck.Verdict.TO_VALIDATE);
            // The leader's own epoch will show a later truncation just as well as the last record's.
            checked.put(lane, lane.validated() ? new LogPosition(offset, end.leaderEpoch()) : position);
        });
        return checked;
    }

    private boolean answered(Lane lane, Answers<TopicPartition, ?> answers) {
        KafkaException failure = answers.failed().get(lane.partition());
        if (failure != null) {
            lane.waitForSource(errors.outage(clusters.source(), failure));
            lane.positioning().waitFor(answers.found().isEmpty() ? Backoff.FIRST : AFTER_SILENCE);
        }
        return failure == null;
    }

    /**
     * Where {@code start} matters, other members' partitions count too: any offset shows that the group is not new. The
     * consumer is not asked, since it would take a stored epoch for the partition's and wait for a leader that has it.
     */
    private Map<TopicPartition, OffsetAndMetadata> groupOffsets(
            AdminCalls admin, List<Lane> lanes, List<TopicPartition> awaitingStart) {
        Set<TopicPartition> wanted = lanes.stream().map(Lane::partition).collect(Collectors.toCollection(HashSet::new));
        wanted.addAll(awaitingStart);
        Map<TopicPartition, OffsetAndMetadata> stored =
                admin.groups().committed(subscription.source().group());
        stored.keySet().retainAll(wanted);
        return stored;
    }

    /** An offset in an earlier topic of the same name says nothing about this one. */
    private Set<TopicPartition> dropRecreated(
            Map<TopicPartition, OffsetAndMetadata> offsets, Map<String, TopicInfo> topics) {
        Set<TopicPartition> recreated = new HashSet<>();
        offsets.forEach((partition, offset) -> {
            TopicInfo topic = topics.get(partition.topic());
            if (topic != null && OffsetNote.parse(offset.metadata()).predates(topic)) {
                losses.sourceRecreated(topic);
                recreated.add(partition);
            }
        });
        offsets.keySet().removeAll(recreated);
        return recreated;
    }

    /** A topic that may not be read holds up only its own lanes. */
    private List<Lane> commitReadable(List<Lane> lanes, Map<TopicPartition, OffsetAndMetadata> starts) {
        try {
            committer.commitNow(lanes, starts);
            return lanes;
        } catch (TopicAuthorizationException e) {
            List<Lane> readable = lanes.stream()
                    .filter(lane ->
                            !e.unauthorizedTopics().contains(lane.partition().topic()))
                    .toList();
            Map<TopicPartition, OffsetAndMetadata> readableStarts = new HashMap<>(starts);
            readableStarts.keySet().removeIf(partition -> e.unauthorizedTopics().contains(partition.topic()));
            if (readable.isEmpty() || (readable.size() == lanes.size() && readableStarts.size() == starts.size())) {
                throw e;
            }
            Problem denied = errors.outage(clusters.source(), e);
            lanes.stream()
                    .filter(lane ->
                            e.unauthorizedTopics().contains(lane.partition().topic()))
                    .forEach(lane -> lane.waitForSource(denied));
            return commitReadable(readable, readableStarts);
        }
    }

    /** Spares the target what this worker delivered while the source would not take its commits. */
    private LogPosition pastUncommitted(TopicPartition partition, TopicInfo topic, OffsetAndMetadata stored) {
        UncommittedPosition uncommitted = uncommittedPositions.remove(partition);
        boolean untouchedSince = uncommitted != null
                && uncommitted
                        .topicId()
                        .equals(OffsetNote.parse(stored.metadata()).topicId())
                && uncommitted.topicId().equals(topic.id())
                && stored.offset() >= uncommitted.committed();
        return uncommitted != null && untouchedSince && uncommitted.settled().offset() > stored.offset()
                ? uncommitted.settled()
                : LogPosition.of(stored);
    }

    /** For every partition at once, so that whoever finds one without an offset knows that it came later. */
    private Map<TopicPartition, OffsetAndMetadata> startOffsets(AdminCalls admin, List<TopicPartition> awaitingStart) {
        SourceView view = subscription.view();
        if (view == null) {
            return Map.of();
        }
        List<TopicPartition> partitions = awaitingStart.stream()
                .filter(partition -> view.topics().containsKey(partition.topic()))
                .toList();
        Map<TopicPartition, Long> offsets =
                SourceView.starts(admin, partitions, subscription.source().start());
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        offsets.forEach((partition, offset) -> starts.put(
                partition,
                new OffsetAndMetadata(
                        offset,
                        committer.startNote(
                                partition,
                                requireNonNull(view.topics().get(partition.topic())),
                                path.checkpointEpochAfter(null),
                                offset))));
        return starts;
    }
}
