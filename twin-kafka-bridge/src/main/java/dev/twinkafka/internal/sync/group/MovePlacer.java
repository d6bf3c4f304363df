package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.LogPosition;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.place.Arrival;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.place.TopicPlaces;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Lazy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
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

    /** One group in one partition, before anything is read. */
    private record Due(
            TopicPartition partition, PartitionPlacer placer, PartitionPlacer.Facts facts, String metadata) {}

    private record DueInTopic(String group, TopicPair pair, List<Due> partitions) {}

    /** What the clusters answered for one round. */
    private record Answered(
            Offsets offsets,
            Map<TopicPartition, OffsetAndMetadata> copiedUpTo,
            Map<TopicPartition, Long> beginnings,
            TargetLogs logs,
            Map<TopicPartition, LogPosition> ends,
            Map<TopicPartition, OffsetAndMetadata> returning) {}

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final String move;

    private final Map<String, Arrival> arrivals = new HashMap<>();
    private final boolean forced;

    private final GroupPlacer placer;

    private final Map<Key, PartitionPlacer> partitions = new HashMap<>();
    private int stretches;

    public MovePlacer(Route route, ControlTopic onSource, ControlTopic onTarget, String move, Arrival arrival) {
        this.route = route;
        this.source = onSource.cluster();
        this.target = onTarget.cluster();
        this.move = move;
        this.forced = arrival.forced();
        arrival.places().stream()
                .collect(Collectors.groupingBy(TopicPlaces::group))
                .forEach((group, places) -> arrivals.put(group, new Arrival(forced, places)));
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
        List<TopicPartition> all = topics.stream()
                .flatMap(topic -> topic.partitions(List.of()).stream())
                .toList();
        // In this order, so that all which the route's offsets cover lies below the target's ends, and each copy's
        // original below the source's.
        Map<TopicPartition, OffsetAndMetadata> copiedUpTo =
                source.readingAdmin().groups().committed(route.source().group());
        Map<TopicPartition, Long> beginnings =
                source.readingAdmin().beginnings(all).all();
        TargetLogs logs = new TargetLogs(
                source,
                target,
                topics.stream().collect(Collectors.toMap(Function.identity(), topic -> Set.of(topic.name()))));
        logs.awaitTransactions(target.readingAdmin(), FOR_TRANSACTIONS);
        Answered answered = new Answered(
                offsets,
                copiedUpTo,
                beginnings,
                logs,
                source.readingAdmin().ends(all).all(),
                returning);
        Result result = new Result(new ArrayList<>(), new TreeMap<>(), new ArrayList<>());
        List<DueInTopic> due = new ArrayList<>();
        for (TopicInfo topic : topics) {
            List<TopicPair> pairs = answered.logs().pairsOf(topic);
            groups.stream()
                    .filter(group -> group.topics().contains(topic.name()))
                    .forEach(group -> {
                        if (pairs.isEmpty()) {
                            result.obstacles()
                                    .add(notReady(
                                            group.id(),
                                            "The topic " + topic.name()
                                                    + " does not exist on the target, or may not be read"));
                        } else {
                            due.add(dueIn(group, pairs.get(0), answered));
                        }
                    });
        }
        Map<TopicPartition, Range> toRead = new LinkedHashMap<>();
        Map<TopicPartition, Long> commits = new LinkedHashMap<>();
        due.stream().flatMap(ofTopic -> ofTopic.partitions().stream()).forEach(each -> {
            toRead.merge(
                    each.partition(),
                    each.placer().toRead(each.facts()),
                    BinaryOperator.minBy(Comparator.comparingLong(Range::from)));
            commits.merge(each.partition(), each.facts().commit(), Math::min);
        });
        placer.together(toRead, commits, () -> due.forEach(ofTopic -> place(ofTopic, result)));
        return result;
    }

    private static Problem notReady(String group, String why) {
        return Problem.ofGroup(group, "is not ready. " + why + ".", "");
    }

    private DueInTopic dueIn(Group group, TopicPair pair, Answered answered) {
        List<Due> due = new ArrayList<>();
        for (TopicPartition partition : pair.source().partitions(route.source().partitions())) {
            OffsetAndMetadata commit = requireNonNull(
                            answered.offsets().onSource().get(group.id()))
                    .get(partition);
            OffsetAndMetadata stands = requireNonNull(
                            answered.offsets().onTarget().get(group.id()))
                    .get(partition);
            // An idle group's offset may have expired on the source alone, and the target's is then the better one.
            if (commit != null
                    || (group.fromBeginning() && (group.running() || hasPassedNothing(stands, partition, answered)))) {
                due.add(new Due(
                        partition,
                        partitions.computeIfAbsent(
                                new Key(group.id(), pair, partition.partition()),
                                key -> new PartitionPlacer(group.id(), pair, partition.partition(), placer, source)),
                        facts(group.id(), pair, partition, commit, stands, answered),
                        SyncMark.ownMetadataOf(commit)));
            }
        }
        return new DueInTopic(group.id(), pair, due);
    }

    private void place(DueInTopic due, Result result) {
        TopicInfo topic = due.pair().source();
        Supplier<Boolean> compacted = new Lazy<>(() -> target.readingAdmin().isKnownCompacted(topic.name()));
        Map<Integer, Place> places = new TreeMap<>();
        for (Due each : due.partitions()) {
            int number = each.partition().partition();
            int others = stretches - each.placer().stretches();
            try {
                Place place = each.placer().place(each.facts(), others, compacted::get);
                places.put(number, place);
                LogPosition position = new LogPosition(
                        place.position(), each.facts().bounds().highWatermark().leaderEpoch());
                OffsetAndMetadata wanted = each.metadata().isEmpty()
                        ? new SyncMark(
                                        topic.shortId(),
                                        List.of(due.pair().sourceLocation().cluster()),
                                        Map.of(number, each.facts().commit()))
                                .at(position)
                        : position.withNote(each.metadata());
                result.commits()
                        .computeIfAbsent(due.group(), id -> new HashMap<>())
                        .put(each.partition(), wanted);
            } catch (PartitionPlacer.NoPlaceException e) {
                result.obstacles().add(notReady(due.group(), String.valueOf(e.getMessage())));
                return;
            } finally {
                stretches = others + each.placer().stretches();
            }
        }
        result.places()
                .add(new TopicPlaces(
                        move,
                        due.group(),
                        topic.name(),
                        TopicPlaces.Incarnation.of(source, topic),
                        TopicPlaces.Incarnation.of(target, due.pair().target()),
                        places));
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
        Arrival arrival = arrivals.getOrDefault(group, Arrival.NONE);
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
                requireNonNull(answered.ends().get(partition)).offset(),
                back == null ? Long.MAX_VALUE : back.offset(),
                beginning > 0 || begun < 0 ? Long.MAX_VALUE : begun,
                forced);
    }

    @Override
    public void close() {
        placer.close();
    }
}
