package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.BoundedCache;
import dev.twinkafka.internal.topic.RestoredHeaders;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Places groups in target partitions. Each walks on from where it stands, and those that are close share the reading. */
final class GroupPlacer implements AutoCloseable {

    /** A long way behind is made up in steps, each of which is written. */
    private static final long MAX_BYTES_PER_ROUND = 1024L * 1024 * 1024;

    /** How many offsets before a position without a mark are read, to learn what it has passed. */
    private static final long LOOK_BACK = 500;

    /** A command or a move may place groups beside the route itself, and two clients with one id clash in JMX. */
    private static final AtomicInteger INSTANCES = new AtomicInteger();

    /**
     * One group in one target partition.
     *
     * @param passed null where the position does not say
     * @param atRest whether to look past the first unread record, which matters only once a group has stopped
     */
    record Request(SourceCommit commit, long from, @Nullable Map<Integer, Long> passed, boolean atRest) {}

    private final Cluster source;

    private final PartitionReader sourceReader;

    private final PartitionReader targetReader;
    private final PartitionReader abortedToo;
    private final TargetBeginnings beginnings;
    private final HistoryPlacer history;
    private final PurgedCopies purged;
    private final BoundedCache<CopiesBack.Original, Long> searchedUpTo = new BoundedCache<>(10_000);
    private SourceEnds sourceEnds;

    GroupPlacer(Route route, ControlTopic onSource, ControlTopic onTarget) {
        Cluster target = onTarget.cluster();
        String clientId = route.clientId() + "-groups-" + INSTANCES.incrementAndGet();
        this.source = onSource.cluster();
        this.sourceReader = RestoredHeaders.reader(source, clientId, route);
        this.targetReader = RestoredHeaders.reader(target, clientId, route);
        this.abortedToo =
                new PartitionReader(target, clientId + "-history", IsolationLevel.READ_UNCOMMITTED, route.limits());
        this.purged = new PurgedCopies(source, target, sourceReader);
        this.sourceEnds = new SourceEnds(source, sourceReader, Map.of());
        this.beginnings = new TargetBeginnings(sourceReader, targetReader);
        this.history = new HistoryPlacer(onSource, onTarget, sourceReader, targetReader, abortedToo);
    }

    boolean isInHistory(TopicPair pair, int partition, long sourceOffset) {
        return history.holds(pair, partition, sourceOffset);
    }

    void beginRound() {
        history.refresh();
    }

    /**
     * Runs the placing of many partitions, which then share their requests. Both maps are in its order.
     *
     * @param onTarget what it will most likely read there
     * @param commits the lowest in each source partition
     */
    void together(Map<TopicPartition, Range> onTarget, Map<TopicPartition, Long> commits, Runnable placing) {
        targetReader.expect(onTarget);
        sourceEnds = new SourceEnds(source, sourceReader, commits);
        try {
            placing.run();
        } finally {
            sourceEnds = new SourceEnds(source, sourceReader, Map.of());
            targetReader.expect(Map.of());
            sourceReader.expect(Map.of());
        }
    }

    PartitionReader sourceReader() {
        return sourceReader;
    }

    PartitionReader targetReader() {
        return targetReader;
    }

    /** The first offset that is read for a group with this position on the target. */
    static long firstRead(@Nullable OffsetAndMetadata stands) {
        return stands == null ? 0 : stands.offset() - (SyncMark.of(stands) == null ? LOOK_BACK : 0);
    }

    PurgedCopies purged() {
        return purged;
    }

    TargetBeginnings beginnings() {
        return beginnings;
    }

    /**
     * @param whole whether no round will follow, so that this one must go all the way
     * @return by group
     * @throws KafkaException if the partition cannot be read
     */
    Map<String, Placement> place(
            TopicPair pair, TopicPartition partition, long end, List<Request> requests, boolean whole) {
        Map<String, Placement> placements = new HashMap<>();
        Map<Long, Map<Integer, Long>> lookedBack = new HashMap<>();
        Map<Request, GroupWalk> walks = new IdentityHashMap<>();
        for (Request asked : requests) {
            Placement inHistory = history.place(pair, partition, asked, whole);
            if (inHistory != null && inHistory.stop() != Placement.Stop.AT_END) {
                placements.put(asked.commit().group(), inHistory);
                continue;
            }
            Request request = inHistory == null
                    ? asked
                    : new Request(asked.commit(), inHistory.position(), inHistory.passed(), asked.atRest());
            Map<Integer, Long> passed = request.passed() != null
                    ? request.passed()
                    : lookedBack.computeIfAbsent(
                            Math.min(request.from(), end), at -> passedBefore(pair, partition, at));
            if (request.commit().isBehind(passed)) {
                placements.put(request.commit().group(), new Placement(request.from(), passed, Placement.Stop.AHEAD));
            } else {
                walks.put(
                        request,
                        begin(
                                pair,
                                partition,
                                request,
                                passed,
                                request.atRest() ? PositionWalk.LookAhead.FOR_A_REPEAT : PositionWalk.LookAhead.NONE));
            }
        }
        walk(pair, partition, end, walks.values(), whole ? Long.MAX_VALUE : MAX_BYTES_PER_ROUND);
        walks.forEach((request, walk) -> {
            Placement placement = walk.placement(partition.partition());
            if (walk.needsSecondLook()) {
                // One group at a time, since this look takes memory.
                GroupWalk alone = begin(
                        pair,
                        partition,
                        new Request(request.commit(), placement.position(), null, true),
                        placement.passed(),
                        PositionWalk.LookAhead.THROUGH_REPEATS);
                walk(pair, partition, end, List.of(alone), Long.MAX_VALUE);
                placement = alone.placement(partition.partition());
            }
            placements.put(request.commit().group(), placement);
        });
        return placements;
    }

    private GroupWalk begin(
            TopicPair pair,
            TopicPartition partition,
            Request request,
            Map<Integer, Long> passed,
            PositionWalk.LookAhead lookAhead) {
        Long position = request.commit().offsets().get(partition.partition());
        return new GroupWalk(
                request.commit(),
                request.from(),
                passed,
                lookAhead,
                position == null
                        ? record -> -1
                        : new CopiesBack(
                                        pair,
                                        partition.partition(),
                                        position,
                                        sourceReader,
                                        source,
                                        sourceEnds,
                                        searchedUpTo,
                                        () -> purged.processed(
                                                request.commit().group(), pair, partition.partition(), position))
                                ::readAt);
    }

    private Map<Integer, Long> passedBefore(TopicPair pair, TopicPartition partition, long position) {
        Map<Integer, Long> passed = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record :
                targetReader.cursor(partition, Math.max(0, position - LOOK_BACK), position)) {
            Provenance copy = pair.copyOf(record);
            if (copy != null && !copy.replayed()) {
                // The last and not the highest: after a crash, the first copies of unread records lie behind a
                // position.
                passed.put(copy.partition(), copy.offset() + 1);
            }
        }
        return passed;
    }

    private void walk(TopicPair pair, TopicPartition partition, long end, Collection<GroupWalk> walks, long budget) {
        List<GroupWalk> walking = new ArrayList<>(walks);
        walking.sort(Comparator.comparingLong(GroupWalk::from));
        PartitionReader.Cursor cursor = targetReader.cursor(partition, 0, end);
        long left = budget;
        while (!walking.isEmpty() && left > 0) {
            cursor.skipTo(walking.get(0).from());
            ConsumerRecord<byte[], byte[]> record = cursor.next();
            if (record == null) {
                walking.forEach(walk -> walk.reachEnd(end));
                return;
            }
            GroupWalk.Seen seen = GroupWalk.Seen.of(record, pair.copyOf(record));
            left -= seen.weight();
            boolean anyDone = false;
            for (int i = 0; i < walking.size() && walking.get(i).from() <= record.offset(); i++) {
                walking.get(i).see(seen);
                anyDone |= !walking.get(i).wantsMore();
            }
            if (anyDone) {
                walking.removeIf(walk -> !walk.wantsMore());
            }
        }
    }

    @Override
    public void close() {
        try (sourceReader;
                abortedToo) {
            targetReader.close();
        }
    }
}
