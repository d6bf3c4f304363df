package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.control.ControlTopic;
import dev.twinkafka.internal.history.Alignment;
import dev.twinkafka.internal.history.HistoryLines;
import dev.twinkafka.internal.history.Log;
import dev.twinkafka.internal.history.OwnRecords;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.support.BoundedCache;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Places groups whose positions lie inside MirrorMaker's history, on the way there and on the way back. */
final class HistoryPlacer {

    /** The history of one partition, seen from the route's source. */
    private record History(TopicPair pair, int partition, long sourceEnd, long targetEnd, boolean forward) {}

    /** A long history is searched for the target's own records in steps, each of which is written. */
    private static final long SEARCHED_PER_ROUND = 1_000_000;

    private final ControlTopic onSource;
    private final ControlTopic onTarget;
    private final PartitionReader sourceReader;
    private final PartitionReader targetReader;

    /** MirrorMaker copies aborted records, so on the way back their originals must be seen too. */
    private final PartitionReader abortedToo;

    private final BoundedCache<History, Alignment> alignments = new BoundedCache<>(200);
    private final BoundedCache<History, OwnRecords> ownRecords = new BoundedCache<>(10_000);
    private HistoryLines there = new HistoryLines(Map.of());
    private HistoryLines back = there;

    HistoryPlacer(
            ControlTopic onSource,
            ControlTopic onTarget,
            PartitionReader sourceReader,
            PartitionReader targetReader,
            PartitionReader abortedToo) {
        this.abortedToo = abortedToo;
        this.onSource = onSource;
        this.onTarget = onTarget;
        this.sourceReader = sourceReader;
        this.targetReader = targetReader;
    }

    /** Once for each round. */
    void refresh() {
        there = HistoryLines.read(onTarget);
        back = HistoryLines.read(onSource);
    }

    /**
     * @param whole whether no round will follow
     * @return null where the partition has no such history. One that stops {@code AT_END} has passed all of it, and is
     *     to be walked on from there
     */
    @Nullable
    Placement place(TopicPair pair, TopicPartition partition, GroupPlacer.Request request, boolean whole) {
        int number = partition.partition();
        History history = historyOf(pair, number);
        Long offset = request.commit().offsets().get(number);
        if (history == null
                || offset == null
                || (offset >= history.sourceEnd() && request.from() >= history.targetEnd())) {
            return null;
        }
        Alignment.Position position = offset >= history.sourceEnd()
                ? new Alignment.Position(history.targetEnd(), Alignment.Proof.EXACT)
                : alignments
                        .get(history, () -> new Alignment(history.forward()))
                        .translate(
                                Log.of(
                                        onSource.cluster(),
                                        sourceReader,
                                        new TopicPartition(pair.source().name(), number),
                                        history.sourceEnd()),
                                Log.of(
                                        onTarget.cluster(),
                                        history.forward() ? targetReader : abortedToo,
                                        partition,
                                        history.targetEnd()),
                                offset);
        Placement.Stop stop = switch (position.proof()) {
            case EXACT -> position.offset() == history.targetEnd() ? Placement.Stop.AT_END : Placement.Stop.AT_UNREAD;
            case REREADS, BY_TIME -> Placement.Stop.UNPROVEN;
            case LACKING ->
                onTarget.cluster().readingAdmin().isKnownCompacted(partition.topic())
                        ? Placement.Stop.UNPROVEN
                        : Placement.Stop.HISTORY_LACKS;
        };
        if (request.from() > position.offset()
                && stop != Placement.Stop.AT_END
                && stop != Placement.Stop.HISTORY_LACKS
                && !cameFromOwnReading(request, history, position)) {
            stop = Placement.Stop.AHEAD;
        }
        long reached = Math.max(request.from(), position.offset());
        if (history.forward() && request.from() < reached) {
            OwnRecords own = ownRecords.get(history, OwnRecords::new);
            search(
                    own,
                    history,
                    partition,
                    request.from(),
                    whole ? reached : Math.min(reached, request.from() + SEARCHED_PER_ROUND));
            if (own.clearedFrom(request.from()) < reached) {
                reached = own.clearedFrom(request.from());
                stop = own.isOwn(reached) ? Placement.Stop.AT_FOREIGN : Placement.Stop.UNFINISHED;
            }
        }
        return stop == Placement.Stop.AT_END && request.from() >= history.targetEnd()
                ? null
                : new Placement(
                        reached,
                        stop == Placement.Stop.AHEAD ? Map.of() : Map.of(number, Math.min(offset, history.sourceEnd())),
                        stop);
    }

    /** The group has not read what an application wrote on the target, so it may not be placed past that. */
    private void search(OwnRecords own, History history, TopicPartition partition, long from, long to) {
        if (own.clearedFrom(from) >= to || own.isOwn(own.clearedFrom(from))) {
            return;
        }
        TopicPartition original = new TopicPartition(history.pair().source().name(), history.partition());
        try (PartitionReader originals = sourceReader.withAborted()) {
            own.search(
                    Log.of(onSource.cluster(), originals, original, history.sourceEnd()),
                    onSource.cluster().readingAdmin().isKnownCompacted(original.topic()),
                    Log.of(onTarget.cluster(), targetReader, partition, history.targetEnd()),
                    from,
                    to);
        }
    }

    /**
     * A place by time errs towards reading again, so one further on need not skip anything: on the way back the group
     * has read that far itself, and on the way there an earlier round may have proved it.
     */
    private static boolean cameFromOwnReading(
            GroupPlacer.Request request, History history, Alignment.Position position) {
        Map<Integer, Long> passed = request.passed();
        return position.proof().compareTo(Alignment.Proof.BY_TIME) >= 0
                && (!history.forward() || (passed != null && !request.commit().isBehind(passed)));
    }

    boolean holds(TopicPair pair, int partition, long sourceOffset) {
        History history = historyOf(pair, partition);
        return history != null && sourceOffset < history.sourceEnd();
    }

    private @Nullable History historyOf(TopicPair pair, int number) {
        return there.between(pair, number)
                .map(line -> new History(pair, number, line.sourceEnd(), line.targetEnd(), true))
                .or(() -> back.between(pair.reversed(), number)
                        .map(line -> new History(pair, number, line.targetEnd(), line.sourceEnd(), false)))
                .orElse(null);
    }
}
