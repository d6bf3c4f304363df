package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the exact places of a move's groups in the topics of one route. Unlike group sync, it leaves no partition out. */
public final class MovePlacer implements AutoCloseable {

    /**
     * A group that moves.
     *
     * @param fromBeginning whether a partition without an offset is read from its beginning
     * @param running whether it has listeners that run
     */
    public record Group(String id, Set<String> topics, boolean fromBeginning, boolean running) {}

    /**
     * @param commits what each group is to have on the target
     * @param obstacles why some have no place
     */
    public record Result(
            List<TopicPlaces> places,
            Map<String, Map<TopicPartition, OffsetAndMetadata>> commits,
            List<Problem> obstacles) {}

    /** The groups' offsets on both clusters. */
    public record Offsets(
            Map<String, Map<TopicPartition, OffsetAndMetadata>> onTarget,
            Map<String, Map<TopicPartition, OffsetAndMetadata>> onSource) {

        /** The target's first, so that group sync cannot have put them past the source's. */
        public static Offsets ask(Cluster source, Cluster target, Set<String> groups) {
            return new Offsets(
                    target.readingAdmin().groups().committed(groups).all(),
                    source.readingAdmin().groups().committed(groups).all());
        }
    }

    private static final Duration FOR_TRANSACTIONS = Duration.ofSeconds(2);

    private record Key(String group, TopicPair pair, int partition) {}

    /** What the clusters answered for one round. */
    private record Answered(
            Offsets offsets,
            Map<TopicPartition, OffsetAndMetadata> copiedUpTo,
            Map<TopicPartition, Long> beginnings,
            TargetLogs logs,
            Map<TopicPartition, OffsetAndMetadata> returning) {}

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final String move;

    private final Arrival arrival;

    private final GroupPlacer placer;

    private final Map<Key, PartitionPlacer> partitions = new HashMap<>();

    public MovePlacer(Route route, ControlTopic onSource, ControlTopic onTarget, String move, Arrival arrival) {
        this.route = route;
        this.source = onSource.cluster();
        this.target = onTarget.cluster();
        this.move = move;
        this.arrival = arrival;
        this.placer = new GroupPlacer(route, onSource, onTarget);
        placer.beginRound();
    }

    /**
     * Writes nothing.
     *
     * @param returning the offsets of the running routes back
     * @throws org.apache.kafka.common.KafkaException if a cluster does not answer
     */
    public Result place(
            List<Group> groups,
            List<TopicInfo> topics,
            Offsets offsets,
            Map<TopicPartition, OffsetAndMetadata> returning) {
        // In this order, so that all which the route's offsets cover lies below the target's ends.
        Answered answered = new Answered(
                offsets,
                source.readingAdmin().groups().committed(route.source().group()),
                source.readingAdmin()
                        .beginnings(topics.stream()
                                .flatMap(topic -> topic.partitions(List.of()).stream())
                                .toList())
                        .all(),
                new TargetLogs(
                        source,
                        target,
                        topics.stream().collect(Collectors.toMap(Function.identity(), topic -> Set.of(topic.name())))),
                returning);
        answered.logs().awaitTransactions(target.readingAdmin(), FOR_TRANSACTIONS);
        Result result = new Result(new ArrayList<>(), new TreeMap<>(), new ArrayList<>());
        for (Group group : groups) {
            for (TopicInfo topic : topics) {
                try {
                    if (group.topics().contains(topic.name())) {
                        result.places().add(place(group, topic, answered, result));
                    }
                } catch (PartitionPlacer.NoPlaceException e) {
                    result.obstacles().add(Problem.ofGroup(group.id(), "is not ready. " + e.getMessage() + ".", ""));
                }
            }
        }
        return result;
    }

    private TopicPlaces place(Group group, TopicInfo topic, Answered answered, Result result)
            throws PartitionPlacer.NoPlaceException {
        TopicPair pair = answered.logs().pairsOf(topic).stream()
                .findFirst()
                .orElseThrow(() -> new PartitionPlacer.NoPlaceException(
                        "The topic " + topic.name() + " does not exist on the target, or may not be read"));
        Map<Integer, Place> places = new TreeMap<>();
        for (TopicPartition partition : topic.partitions(route.source().partitions())) {
            OffsetAndMetadata commit = requireNonNull(
                            answered.offsets().onSource().get(group.id()))
                    .get(partition);
            OffsetAndMetadata stands = requireNonNull(
                            answered.offsets().onTarget().get(group.id()))
                    .get(partition);
            // An idle group's offset may have expired on the source alone, and the target's is then the better one.
            if (commit == null
                    && !(group.fromBeginning() && (group.running() || hasPassedNothing(stands, partition, answered)))) {
                continue;
            }
            PartitionPlacer.Facts facts = facts(group.id(), pair, partition, commit, stands, answered);
            Place place = partitions
                    .computeIfAbsent(
                            new Key(group.id(), pair, partition.partition()),
                            key -> new PartitionPlacer(
                                    group.id(), pair, partition.partition(), placer, source, this::stretches))
                    .place(facts, () -> target.readingAdmin().isKnownCompacted(topic.name()));
            places.put(partition.partition(), place);
            LogPosition position = new LogPosition(
                    place.position(), facts.bounds().highWatermark().leaderEpoch());
            String own = SyncMark.ownMetadataOf(commit);
            OffsetAndMetadata wanted = own.isEmpty()
                    ? new SyncMark(
                                    topic.shortId(),
                                    List.of(pair.sourceLocation().cluster()),
                                    Map.of(partition.partition(), facts.commit()))
                            .at(position)
                    : position.withNote(own);
            result.commits().computeIfAbsent(group.id(), id -> new HashMap<>()).put(partition, wanted);
        }
        return new TopicPlaces(
                move,
                group.id(),
                topic.name(),
                TopicPlaces.Incarnation.of(source, topic),
                TopicPlaces.Incarnation.of(target, pair.target()),
                places);
    }

    private static boolean hasPassedNothing(
            @Nullable OffsetAndMetadata stands, TopicPartition partition, Answered answered) {
        SyncMark mark = SyncMark.of(stands);
        return stands == null
                || (mark != null
                        && mark.passed().values().stream()
                                .allMatch(offset -> offset
                                        <= requireNonNull(answered.beginnings().get(partition))));
    }

    private PartitionPlacer.Facts facts(
            String group,
            TopicPair pair,
            TopicPartition partition,
            @Nullable OffsetAndMetadata commit,
            @Nullable OffsetAndMetadata stands,
            Answered answered) {
        Place earlier = arrival.placeIn(source, pair.source(), partition.partition(), group)
                .orElse(null);
        SyncMark mark = SyncMark.of(commit);
        long beginning = requireNonNull(answered.beginnings().get(partition));
        // As the group's consumers do, take the last move's word over a late write of group sync.
        long offset =
                earlier != null && mark != null ? earlier.position() : commit == null ? beginning : commit.offset();
        long cameFrom = mark != null && mark.isFrom(pair.reversed())
                ? mark.passed().getOrDefault(partition.partition(), 0L)
                : 0;
        OffsetAndMetadata copied = answered.copiedUpTo().get(partition);
        OffsetAndMetadata back = answered.returning().get(partition);
        long begun =
                back == null ? -1 : OffsetNote.parse(back.metadata()).state().from();
        return new PartitionPlacer.Facts(
                Math.max(offset, beginning),
                stands,
                earlier,
                arrival.leftAt(target, pair.target(), partition.partition(), group)
                        .orElse(cameFrom),
                Math.max(beginning, OffsetNote.copiedUpTo(copied, pair.source())),
                answered.logs().boundsOf(partition),
                back == null ? Long.MAX_VALUE : back.offset(),
                beginning > 0 || begun < 0 ? Long.MAX_VALUE : begun,
                arrival.forced());
    }

    private int stretches() {
        return partitions.values().stream().mapToInt(PartitionPlacer::stretches).sum();
    }

    @Override
    public void close() {
        placer.close();
    }
}
