package dev.twinkafka.mirror;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.Internal;
import dev.twinkafka.cluster.Cluster;
import dev.twinkafka.cluster.Clusters;
import dev.twinkafka.cluster.Side;
import dev.twinkafka.route.Route;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AlterConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/**
 * Writes consumer groups' source positions to the target. Each round walks on from where a group stands
 * there, so the target is read about once in all, and groups that are close share the reading.
 */
@Internal
public final class GroupSync implements AutoCloseable {

    /** A long way behind is made up in steps, each of which is written. */
    private static final long MAX_RECORDS_PER_ROUND = 2_000_000;

    private static final String LIVE = "The group has members on the target, so it is left alone";

    private static final String FOREIGN =
            "The next record on the target is not a copy from the source, and the group has not read it";

    private record Spot(String group, String sourceTopic, TopicPartition target) {}

    /** What a spot's last walk began from and came to; with the same inputs there is nothing to do. */
    private record Walked(
            Map<Integer, Long> source, long position, boolean stopped, boolean foreign, boolean lookedAhead) {}

    /** One group in one round. */
    private record Group(
            String id,
            Map<TopicPartition, OffsetAndMetadata> onSource,
            Map<TopicPartition, OffsetAndMetadata> onTarget,
            boolean live) {

        Map<Integer, Long> positionsIn(String topic) {
            return onSource.entrySet().stream()
                    .filter(entry -> entry.getKey().topic().equals(topic))
                    .collect(Collectors.toMap(
                            entry -> entry.getKey().partition(),
                            entry -> entry.getValue().offset()));
        }
    }

    private static final class Walker {

        final Spot spot;

        final Map<Integer, Long> source;

        final long from;

        final boolean looksAhead;

        final PositionWalk walk;

        final ReadOnSource judge;

        boolean foreign;

        Walker(Spot spot, Map<Integer, Long> source, long from, boolean looksAhead, ReadOnSource judge) {
            this.spot = spot;
            this.source = source;
            this.from = from;
            this.looksAhead = looksAhead;
            this.walk = new PositionWalk(from, looksAhead);
            this.judge = judge;
        }
    }

    private final Route route;

    private final Cluster source;

    private final Cluster target;

    private final TargetTopics targets;

    private final Map<Side, PartitionReader> readers = new EnumMap<>(Side.class);

    private Map<Spot, Walked> walked = new HashMap<>();

    private volatile List<GroupPosition> positions = List.of();

    public GroupSync(Route route, Clusters clusters, TargetTopics targets) {
        this.route = route;
        this.source = clusters.get(route.from());
        this.target = clusters.get(route.to());
        this.targets = targets;
    }

    public List<GroupPosition> positions() {
        return positions;
    }

    /**
     * @param last whether no round will follow, so that this one must go all the way
     * @throws KafkaException if a cluster does not allow it
     */
    public synchronized void sync(SourceView view, Predicate<String> sourceTopics, boolean last) {
        try {
            List<TopicPair> pairs = pairs(view, sourceTopics);
            List<Group> groups = groups(pairs);
            Map<Spot, Walked> results = new HashMap<>();
            List<GroupPosition> shown = new ArrayList<>();
            KafkaException failure = null;
            for (TopicPair pair : pairs) {
                List<Group> readersOfTopic = groups.stream()
                        .filter(group ->
                                !group.positionsIn(pair.source().name()).isEmpty())
                        .toList();
                walk(
                        pair,
                        readersOfTopic.stream().filter(group -> !group.live()).toList(),
                        last,
                        results);
            }
            for (Group group : groups) {
                KafkaException refused = write(group, results);
                failure = failure != null ? failure : refused;
                pairs.forEach(pair -> show(group, pair, results, shown));
            }
            walked = results;
            positions = List.copyOf(shown);
            if (failure != null) {
                throw failure;
            }
        } catch (KafkaException e) {
            close();
            throw e;
        }
    }

    private List<TopicPair> pairs(SourceView view, Predicate<String> sourceTopics) {
        Map<SourceTopic, Set<String>> names = new LinkedHashMap<>();
        view.topics().values().stream()
                .filter(topic -> sourceTopics.test(topic.name()))
                .forEach(topic -> names.put(topic, targets.knownTargetsOf(topic)));
        Map<String, SourceTopic> existing = AdminCalls.describe(
                        target.writingAdmin(),
                        names.values().stream().flatMap(Set::stream).distinct().toList())
                .found();
        List<TopicPair> pairs = new ArrayList<>();
        names.forEach((topic, ofTopic) -> ofTopic.stream()
                .map(existing::get)
                .filter(Objects::nonNull)
                .forEach(copy -> pairs.add(TopicPair.of(source, topic, target, copy))));
        return pairs;
    }

    private List<Group> groups(List<TopicPair> pairs) {
        Set<String> topics = pairs.stream().map(pair -> pair.source().name()).collect(Collectors.toSet());
        ListGroupsOptions options = new ListGroupsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS);
        List<Group> groups = new ArrayList<>();
        for (String id : new TreeSet<>(
                AdminCalls.get(source.readingAdmin().listGroups(options).all()).stream()
                        .map(GroupListing::groupId)
                        .toList())) {
            if (!requireNonNull(route.syncGroups()).matcher(id).matches()) {
                continue;
            }
            Map<TopicPartition, OffsetAndMetadata> onSource = AdminCalls.committed(source.readingAdmin(), id);
            // A bridge's own position must never become that of a bridge the other way.
            boolean bridge = onSource.values().stream()
                    .anyMatch(offset -> OffsetNote.parse(offset.metadata()) != OffsetNote.NONE);
            if (!bridge && onSource.keySet().stream().anyMatch(partition -> topics.contains(partition.topic()))) {
                groups.add(new Group(id, onSource, AdminCalls.committed(target.readingAdmin(), id), hasMembers(id)));
            }
        }
        return groups;
    }

    private boolean hasMembers(String group) {
        try {
            DescribeConsumerGroupsOptions options =
                    new DescribeConsumerGroupsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS);
            return AdminCalls.get(target.readingAdmin()
                            .describeConsumerGroups(List.of(group), options)
                            .all())
                    .values()
                    .stream()
                    .anyMatch(found -> !found.members().isEmpty());
        } catch (GroupIdNotFoundException absent) {
            return false;
        }
    }

    private void walk(TopicPair pair, List<Group> groups, boolean last, Map<Spot, Walked> results) {
        List<TopicPartition> partitions =
                groups.isEmpty() ? List.of() : pair.target().partitions(List.of());
        Map<TopicPartition, Long> beginnings = AdminCalls.beginnings(target.readingAdmin(), partitions);
        AdminCalls.ends(target.readingAdmin(), partitions).forEach((partition, end) -> {
            List<Walker> walkers = new ArrayList<>();
            for (Group group : groups) {
                Spot spot = new Spot(group.id(), pair.source().name(), partition);
                OffsetAndMetadata stands = group.onTarget().get(partition);
                long from = Math.max(requireNonNull(beginnings.get(partition)), stands == null ? 0 : stands.offset());
                Map<Integer, Long> onSource = group.positionsIn(pair.source().name());
                Walked before = walked.get(spot);
                boolean atRest = before != null && before.source().equals(onSource);
                if (before != null
                        && atRest
                        && before.position() == from
                        && before.stopped()
                        && before.lookedAhead()
                        && !last) {
                    results.put(spot, before);
                } else {
                    // Looking ahead costs reading, and matters only where a group has come to rest.
                    walkers.add(new Walker(
                            spot,
                            onSource,
                            from,
                            atRest || last,
                            new ReadOnSource(pair, group.onSource(), () -> reader(source), source.readingAdmin())));
                }
            }
            walk(pair, partition, end, walkers, last ? Long.MAX_VALUE : MAX_RECORDS_PER_ROUND);
            walkers.forEach(walker -> results.put(
                    walker.spot,
                    new Walked(
                            walker.source,
                            walker.walk.position(),
                            walker.walk.stopped(),
                            walker.foreign,
                            walker.looksAhead)));
        });
    }

    private void walk(TopicPair pair, TopicPartition partition, long end, List<Walker> walkers, long budget) {
        List<Walker> walking = new ArrayList<>(walkers);
        walking.removeIf(walker -> walker.from >= end);
        walking.sort(Comparator.comparingLong(walker -> walker.from));
        PartitionReader.Cursor cursor =
                walking.isEmpty() ? null : reader(target).cursor(partition, 0, end);
        for (long left = budget; cursor != null && !walking.isEmpty() && left > 0; left--) {
            cursor.skipTo(walking.get(0).from);
            ConsumerRecord<byte[], byte[]> record = cursor.next();
            if (record == null) {
                walking.forEach(walker -> walker.walk.reachEnd(end));
                return;
            }
            Provenance copy = pair.copyOf(record);
            for (Walker walker : walking) {
                if (record.offset() >= walker.from) {
                    boolean wasStopped = walker.walk.stopped();
                    walker.foreign |=
                            !walker.judge.show(record, copy, walker.walk) && !wasStopped && walker.walk.stopped();
                }
            }
            walking.removeIf(walker -> !walker.walk.wantsMore());
        }
    }

    /** Returns why the target refused, unless it is that the group has just got members. */
    private @Nullable KafkaException write(Group group, Map<Spot, Walked> results) {
        Map<TopicPartition, OffsetAndMetadata> moves = new HashMap<>();
        results.forEach((spot, result) -> {
            if (spot.group().equals(group.id())) {
                moves.merge(
                        spot.target(),
                        new OffsetAndMetadata(result.position()),
                        (one, other) -> one.offset() > other.offset() ? one : other);
            }
        });
        Predicate<Map.Entry<TopicPartition, OffsetAndMetadata>> notForward =
                move -> group.onTarget().containsKey(move.getKey())
                        && requireNonNull(group.onTarget().get(move.getKey())).offset()
                                >= move.getValue().offset();
        moves.entrySet().removeIf(notForward);
        if (!moves.isEmpty()) {
            // The walk may have taken long enough for the group to come and go on the target.
            group.onTarget().putAll(AdminCalls.committed(target.readingAdmin(), group.id()));
            moves.entrySet().removeIf(notForward);
        }
        if (moves.isEmpty()) {
            return null;
        }
        AlterConsumerGroupOffsetsOptions options =
                new AlterConsumerGroupOffsetsOptions().timeoutMs(AdminCalls.READ_TIMEOUT_MS);
        KafkaException refused = AdminCalls.failureOf(target.readingAdmin()
                .alterConsumerGroupOffsets(group.id(), moves, options)
                .all());
        if (refused == null) {
            group.onTarget().putAll(moves);
        }
        return refused instanceof UnknownMemberIdException ? null : refused;
    }

    private static void show(Group group, TopicPair pair, Map<Spot, Walked> results, List<GroupPosition> shown) {
        Map<Integer, Long> onSource = group.positionsIn(pair.source().name());
        for (int i = 0;
                !onSource.isEmpty()
                        && i
                                < Math.max(
                                        pair.source().partitionCount(),
                                        pair.target().partitionCount());
                i++) {
            TopicPartition partition = new TopicPartition(pair.target().name(), i);
            OffsetAndMetadata onTarget = group.onTarget().get(partition);
            Walked result = results.get(new Spot(group.id(), pair.source().name(), partition));
            String note = group.live() ? LIVE : result != null && result.foreign() ? FOREIGN : null;
            shown.add(new GroupPosition(
                    group.id(),
                    pair.source().name(),
                    partition.topic(),
                    i,
                    onSource.get(i),
                    onTarget == null ? null : onTarget.offset(),
                    note));
        }
    }

    private PartitionReader reader(Cluster cluster) {
        return readers.computeIfAbsent(
                cluster.side(),
                side -> new PartitionReader(
                        cluster, "twin-kafka-" + route.id() + "-groups", IsolationLevel.READ_COMMITTED));
    }

    @Override
    public synchronized void close() {
        boolean interrupted = Thread.interrupted();
        readers.values().forEach(PartitionReader::close);
        readers.clear();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
