package dev.twinkafka.bridge;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.mirror.AdminCalls;
import dev.twinkafka.mirror.Answers;
import dev.twinkafka.mirror.LogPosition;
import dev.twinkafka.mirror.OffsetNote;
import dev.twinkafka.mirror.Problem;
import dev.twinkafka.mirror.SourceTopic;
import dev.twinkafka.mirror.SourceView;
import dev.twinkafka.mirror.TargetCluster;
import dev.twinkafka.route.Start;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Finds where newly assigned lanes begin: the delivery's checkpoint, else the group's offset, else the route's start. */
final class Positioner {

    /** What a lane had done beyond its last commit when it was lost. */
    record Leftover(Uuid topicId, long committed, LogPosition settled) {}

    /** How long a lane whose partition did not answer is left out, so that the others can move meanwhile. */
    private static final Duration AFTER_SILENCE = Duration.ofSeconds(15);

    private final RouteContext context;

    private final Feed feed;

    private final Consumer<byte[], byte[]> consumer;

    private final Committer committer;

    private final Delivery delivery;

    private final Map<TopicPartition, Leftover> leftovers;

    private final Backoff backoff = new Backoff();

    private volatile @Nullable Problem problem;

    Positioner(
            RouteContext context,
            Feed feed,
            Consumer<byte[], byte[]> consumer,
            Committer committer,
            Delivery delivery,
            Map<TopicPartition, Leftover> leftovers) {
        this.context = context;
        this.feed = feed;
        this.consumer = consumer;
        this.committer = committer;
        this.delivery = delivery;
        this.leftovers = leftovers;
    }

    /** Positions the lanes that need it, or arranges to try again. It may block for some seconds. */
    void position(Collection<Lane> all, long now) {
        List<Lane> lanes = new ArrayList<>();
        for (Lane lane : all) {
            if (!lane.positioned() && !lane.backoff.waiting(now)) {
                lanes.add(lane);
            }
        }
        if (lanes.isEmpty()) {
            problem = null;
            return;
        }
        if (backoff.waiting(now)) {
            return;
        }
        Cluster asked = context.source();
        try {
            List<Lane> standing = standAtGroupOffsets(lanes);
            asked = context.target();
            Map<TopicPartition, LogPosition> offsets = standing.isEmpty() ? Map.of() : delivery.takeOver(standing);
            asked = context.source();
            open(
                    standing.stream()
                            .filter(lane -> offsets.containsKey(lane.partition))
                            .toList(),
                    offsets);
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
            problem = context.outage(asked, e);
            backoff.waitLonger();
        }
    }

    @Nullable
    Problem problem() {
        return problem;
    }

    private void open(List<Lane> lanes, Map<TopicPartition, LogPosition> positions) {
        Map<Lane, LogPosition> moved = new HashMap<>();
        for (Lane lane : lanes) {
            LogPosition position = requireNonNull(positions.get(lane.partition));
            if (position.offset() == lane.settled()) {
                open(lane, lane.positionAt(lane.settled()));
            } else {
                moved.put(lane, position);
            }
        }
        checked(moved).forEach(this::open);
        context.lagWatch().refresh();
    }

    private void open(Lane lane, LogPosition position) {
        lane.openAt(position);
        consumer.seek(lane.partition, position.withNote(""));
    }

    /** Leaves out lanes that cannot be positioned now. The commit also proves that this member still owns the rest. */
    private List<Lane> standAtGroupOffsets(List<Lane> lanes) {
        Admin admin = context.source().readingAdmin();
        AdminCalls.Described described = AdminCalls.describe(
                admin,
                lanes.stream().map(lane -> lane.partition.topic()).distinct().toList());
        Map<String, SourceTopic> topics = described.found();
        List<Lane> present =
                lanes.stream().filter(lane -> isPresent(lane, described)).toList();
        // Before the offsets are read: another thread may commit the starts in between.
        boolean groupHasRun = context.watch().groupHasRun();
        Map<TopicPartition, OffsetAndMetadata> stored = groupOffsets(admin, present);
        context.source().confirm(admin);
        if (!TargetCluster.mayAdopt(context.watch().targetCluster(), stored, topics.keySet())) {
            context.watch().refreshSource();
            return List.of();
        }
        context.targets().pairings().recall(stored);
        Map<TopicPartition, OffsetAndMetadata> starts =
                stored.isEmpty() && !groupHasRun ? startOffsets(admin) : Map.of();
        stored.putAll(starts);
        dropRecreated(stored, topics);

        Answers<TopicPartition, Long> beginnings = AdminCalls.beginnings(
                admin,
                present.stream()
                        .map(lane -> lane.partition)
                        .filter(partition -> !stored.containsKey(partition))
                        .toList());
        Map<Lane, LogPosition> positions = new HashMap<>();
        for (Lane lane : present) {
            OffsetAndMetadata offset = stored.get(lane.partition);
            if (offset != null) {
                positions.put(
                        lane, pastLeftover(lane.partition, requireNonNull(topics.get(lane.partition.topic())), offset));
            } else if (answered(lane, beginnings)) {
                positions.put(lane, new LogPosition(beginnings.get(lane.partition), null));
            }
        }
        Map<Lane, LogPosition> checked = checked(positions);
        checked.forEach((lane, position) -> standAt(
                lane, requireNonNull(topics.get(lane.partition.topic())), position, stored.get(lane.partition)));
        List<Lane> committed = commitReadable(List.copyOf(checked.keySet()), starts);
        if (!committed.isEmpty()) {
            context.watch().noteGroupHasRun();
        }
        return committed;
    }

    private boolean isPresent(Lane lane, AdminCalls.Described described) {
        if (described.leaderless().contains(lane.partition)) {
            lane.heldAtSource(Problem.outage(context.source(), lane.partition + " has no leader"));
            return false;
        }
        SourceTopic topic = described.found().get(lane.partition.topic());
        return topic != null && lane.partition.partition() < topic.partitionCount();
    }

    private void standAt(Lane lane, SourceTopic topic, LogPosition position, @Nullable OffsetAndMetadata stored) {
        OffsetNote note = OffsetNote.parse(stored == null ? null : stored.metadata());
        lane.era = delivery.eraAfter(stored == null ? null : note);
        lane.standAt(topic, position);
        lane.targetLoss.beginAt(note.lastCopy(), position.offset());
        if (!note.carried().isEmpty()) {
            context.targets().pairings().carried(topic, note.carried());
        }
    }

    /** The positions, held against their logs as these are now. Leaves out those whose partition does not answer. */
    private Map<Lane, LogPosition> checked(Map<Lane, LogPosition> positions) {
        Admin admin = context.source().readingAdmin();
        Answers<TopicPartition, LogPosition> ends = AdminCalls.ends(
                admin, positions.keySet().stream().map(lane -> lane.partition).toList());
        Map<Lane, LogPosition> checked = new HashMap<>();
        positions.forEach((lane, position) -> {
            if (!answered(lane, ends)) {
                return;
            }
            LogPosition end = ends.get(lane.partition);
            PositionCheck.Verdict verdict = PositionCheck.of(position, end);
            long offset = position.offset();
            if (verdict == PositionCheck.Verdict.LOST) {
                offset = AdminCalls.beginnings(admin, List.of(lane.partition)).get(lane.partition);
                context.losses().sourceTruncated(lane.partition, position.offset(), offset, false);
            }
            lane.validated = verdict != PositionCheck.Verdict.TO_VALIDATE;
            // The leader's own epoch will show a later truncation just as well as the last record's.
            checked.put(lane, lane.validated ? new LogPosition(offset, end.leaderEpoch()) : position);
        });
        return checked;
    }

    private boolean answered(Lane lane, Answers<TopicPartition, ?> answers) {
        KafkaException failure = answers.failed().get(lane.partition);
        if (failure != null) {
            lane.heldAtSource(context.outage(context.source(), failure));
            lane.backoff.waitFor(answers.found().isEmpty() ? Backoff.FIRST : AFTER_SILENCE);
        }
        return failure == null;
    }

    /**
     * Where {@code start} matters, other members' partitions count too: any offset shows that the group is not new. The
     * consumer is not asked, since it would take a stored epoch for the partition's and wait for a leader that has it.
     */
    private Map<TopicPartition, OffsetAndMetadata> groupOffsets(Admin admin, List<Lane> lanes) {
        Set<TopicPartition> wanted =
                lanes.stream().map(lane -> lane.partition).collect(Collectors.toCollection(HashSet::new));
        if (!feed.startOfNewGroup().equals(Start.EARLIEST)) {
            wanted.addAll(feed.firstPartitions());
        }
        Map<TopicPartition, OffsetAndMetadata> stored = AdminCalls.committed(admin, feed.group());
        stored.keySet().retainAll(wanted);
        return stored;
    }

    /** An offset in an earlier topic of the same name says nothing about this one. */
    private void dropRecreated(Map<TopicPartition, OffsetAndMetadata> offsets, Map<String, SourceTopic> topics) {
        offsets.entrySet().removeIf(entry -> {
            SourceTopic topic = topics.get(entry.getKey().topic());
            if (topic == null
                    || !topic.replaces(
                            OffsetNote.parse(entry.getValue().metadata()).topicId())) {
                return false;
            }
            context.losses().sourceRecreated(topic);
            return true;
        });
    }

    /** A topic that may not be read holds up only its own lanes. */
    private List<Lane> commitReadable(List<Lane> lanes, Map<TopicPartition, OffsetAndMetadata> starts) {
        try {
            committer.commitNow(lanes, starts);
            return lanes;
        } catch (TopicAuthorizationException e) {
            List<Lane> readable = lanes.stream()
                    .filter(lane -> !e.unauthorizedTopics().contains(lane.partition.topic()))
                    .toList();
            Map<TopicPartition, OffsetAndMetadata> readableStarts = new HashMap<>(starts);
            readableStarts.keySet().removeIf(partition -> e.unauthorizedTopics().contains(partition.topic()));
            if (readable.isEmpty() || (readable.size() == lanes.size() && readableStarts.size() == starts.size())) {
                throw e;
            }
            Problem denied = context.outage(context.source(), e);
            lanes.stream()
                    .filter(lane -> e.unauthorizedTopics().contains(lane.partition.topic()))
                    .forEach(lane -> lane.heldAtSource(denied));
            return commitReadable(readable, readableStarts);
        }
    }

    /** Spares the target what this worker delivered while the source would not take its commits. */
    private LogPosition pastLeftover(TopicPartition partition, SourceTopic topic, OffsetAndMetadata stored) {
        Leftover leftover = leftovers.remove(partition);
        boolean untouchedSince = leftover != null
                && leftover.topicId().equals(OffsetNote.parse(stored.metadata()).topicId())
                && leftover.topicId().equals(topic.id())
                && stored.offset() >= leftover.committed();
        return leftover != null && untouchedSince && leftover.settled().offset() > stored.offset()
                ? leftover.settled()
                : LogPosition.of(stored);
    }

    /** For every partition at once, so that whoever finds one without an offset knows that it came later. */
    private Map<TopicPartition, OffsetAndMetadata> startOffsets(Admin admin) {
        Start start = feed.startOfNewGroup();
        SourceView view = feed.view();
        if (start.equals(Start.EARLIEST) || view == null) {
            return Map.of();
        }
        List<TopicPartition> partitions = feed.firstPartitions().stream()
                .filter(partition -> view.topics().containsKey(partition.topic()))
                .toList();
        Map<TopicPartition, Long> offsets = AdminCalls.starts(admin, partitions, start);
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        offsets.forEach((partition, offset) -> starts.put(
                partition,
                new OffsetAndMetadata(
                        offset,
                        committer.note(
                                partition,
                                requireNonNull(view.topics().get(partition.topic())),
                                delivery.eraAfter(null),
                                null))));
        return starts;
    }
}
