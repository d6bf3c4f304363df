package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.mirror.GroupPosition;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What becomes of one group in one round: the positions to write, and whether it is ready. It does no I/O. */
final class GroupProgress {

    static final String LIVE = "The group has members on the target, so it is left alone";

    private static final String FOREIGN =
            "The next record on the target is not a copy from the source, and the group has not read it";

    private static final String REREADS =
            "The target holds the records in another order, so the group will read some again";

    private static final String UNPROVEN =
            "MirrorMaker's copies do not prove its exact place, so the group may read some records again";

    private static final Comparator<Problem> LASTING_FIRST = Comparator.comparing(reason -> !reason.needsPerson());

    private final SyncedGroups.Group group;

    private final Map<TopicPartition, OffsetAndMetadata> moves = new HashMap<>();

    private final Map<TopicPartition, String> notes = new HashMap<>();

    /** By source topic. */
    private final Map<String, Problem> reasons = new TreeMap<>();

    private boolean live;

    GroupProgress(SyncedGroups.Group group) {
        this.group = group;
        this.live = group.live();
    }

    SyncedGroups.Group group() {
        return group;
    }

    boolean live() {
        return live;
    }

    /** The target refused a write because the group has just got members there. */
    void turnedLive() {
        live = true;
    }

    /** For a reason that stays until a person acts. */
    void notReady(TopicInfo topic, @Nullable String reason) {
        keep(topic.name(), Problem.Kind.UNSAFE, reason);
    }

    /** For a reason that passes by itself. */
    void notYetReady(TopicInfo topic, @Nullable String reason) {
        keep(topic.name(), Problem.Kind.BEHIND, reason);
    }

    /** Keeps the first reason for each topic, unless that one passes by itself and a later one does not. */
    private void keep(String topic, Problem.Kind kind, @Nullable String reason) {
        if (reason != null) {
            reasons.merge(topic, problem(kind, reason), BinaryOperator.minBy(LASTING_FIRST));
        }
    }

    private Problem problem(Problem.Kind kind, String reason) {
        return new Problem(kind, new Subject.OfGroup(group.id()), reason, "");
    }

    void failed(String reason) {
        group.onSource().keySet().forEach(topic -> reasons.put(topic, problem(Problem.Kind.UNKNOWN, reason)));
    }

    boolean isReadyIn(TopicInfo topic) {
        return !reasons.containsKey(topic.name());
    }

    void placed(
            SourceCommit commit,
            TopicPartition partition,
            Placement placement,
            long sourceCluster,
            TargetLogs.Bounds bounds) {
        OffsetAndMetadata furthest =
                moves.getOrDefault(partition, group.onTarget().get(partition));
        String own = commit.metadata().getOrDefault(partition.partition(), "");
        SyncMark before = SyncMark.of(furthest);
        if (furthest == null
                || furthest.offset() < placement.position()
                || (before != null
                        && before.lastCameFrom(sourceCluster)
                        && placement.stop() != Placement.Stop.AHEAD
                        && !own.equals(SyncMark.ownMetadataOf(furthest)))) {
            // With the leader epoch, the group's consumer notices if the target is truncated before it comes.
            LogPosition position = new LogPosition(
                    Math.max(placement.position(), furthest == null ? 0 : furthest.offset()),
                    bounds.highWatermark().leaderEpoch());
            OffsetAndMetadata marked = commit.markFor(partition.partition(), placement.passed(), sourceCluster)
                    .at(position);
            moves.put(
                    partition, own.isEmpty() ? marked : SyncMark.inFrontOf(marked.metadata(), position.withNote(own)));
        }
        if (placement.stop() == Placement.Stop.AT_FOREIGN || placement.stop() == Placement.Stop.BEFORE_READ_RECORDS) {
            notes.put(partition, placement.stop() == Placement.Stop.AT_FOREIGN ? FOREIGN : REREADS);
        }
        if (placement.stop() == Placement.Stop.UNPROVEN) {
            notes.put(partition, UNPROVEN);
        }
        String place = partition + "@" + placement.position();
        if (placement.position() > bounds.highWatermark().offset()) {
            notReady(
                    commit.topic(),
                    "Its position on the target, " + place
                            + ", is beyond the end, as after a truncation. Delete its offsets on the target");
        }
        boolean passes = Set.of(Placement.Stop.AT_END, Placement.Stop.MOVING, Placement.Stop.UNFINISHED)
                .contains(placement.stop());
        keep(
                commit.topic().name(),
                passes ? Problem.Kind.BEHIND : Problem.Kind.UNSAFE,
                switch (placement.stop()) {
                    case AT_UNREAD, BEFORE_READ_RECORDS, UNPROVEN -> null;
                    case HISTORY_LACKS ->
                        "It has yet to read records that " + partition
                                + " on the target does not have, from before the takeover. Let it read past them on the source";
                    case AT_END ->
                        bounds.endsEarly()
                                ? "An open transaction on the target hides what follows " + place
                                        + ". Wait for the next round"
                                : null;
                    case AT_FOREIGN ->
                        "On the target it is held at " + place
                                + ", which is not a copy from the source, and would read records again. Move it past that record by hand";
                    case MOVING -> "Its offsets on the source have just changed. Stop it, and wait for the next round";
                    case UNFINISHED ->
                        "Its position on the target is still being worked out, and has reached " + place
                                + ". Wait for the next round";
                    case AHEAD ->
                        "Its position on the target, " + place
                                + ", is ahead of the source's, so it would skip records. Delete its offsets on the target, or on the source if it has moved for good";
                });
    }

    Map<TopicPartition, OffsetAndMetadata> moves() {
        return moves;
    }

    /** For a target that another instance writes the positions of. */
    void leaveToOthers(TopicPair pair) {
        if (moves.keySet()
                .removeIf(partition -> partition.topic().equals(pair.target().name()))) {
            notYetReady(
                    pair.source(),
                    "Its position has yet to be written to " + pair.target().name()
                            + ". Wait for the route's next round, or run --until-caught-up");
        }
    }

    void written() {
        group.onTarget().putAll(moves);
    }

    /** One for each partition number of a topic and its target. */
    Stream<GroupPosition> positions(TopicInfo topic, String target, int targetPartitions) {
        Map<Integer, OffsetAndMetadata> onSource =
                requireNonNull(group.onSource().get(topic.name()));
        String reason = live
                ? null
                : reasons.values().stream()
                        .min(LASTING_FIRST)
                        .map(Problem::cause)
                        .orElse(null);
        return IntStream.range(0, Math.max(topic.partitionCount(), targetPartitions))
                .mapToObj(number -> {
                    TopicPartition partition = new TopicPartition(target, number);
                    return new GroupPosition(
                            group.id(),
                            topic.name(),
                            target,
                            number,
                            offsetOf(onSource.get(number)),
                            offsetOf(group.onTarget().get(partition)),
                            live ? LIVE : notes.get(partition),
                            reason == null,
                            reason);
                });
    }

    private static @Nullable Long offsetOf(@Nullable OffsetAndMetadata position) {
        return position == null ? null : position.offset();
    }
}
