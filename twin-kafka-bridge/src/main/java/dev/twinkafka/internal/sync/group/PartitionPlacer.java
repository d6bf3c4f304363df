package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.sync.place.LogIndex;
import dev.twinkafka.internal.sync.place.Reconciliation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds one group's exact place in one partition for a move. It remembers what it has read, so the long reading is done
 * while the group still works, and little is left for when it rests.
 */
final class PartitionPlacer {

    /**
     * What is known of the group and the partition now.
     *
     * @param earlier where the last move put the group on the source, if that still stands
     * @param passedOnTarget where the group stood on the target when it left; 0 if it never did
     * @param copiedUpTo the route's offset, asked before the bounds were
     * @param sourceEnd asked after the bounds were
     * @param returnsFrom the target offset from which a running route has yet to bring records back; the highest if none runs
     * @param crossedFrom the target offset from which the source has held every record that crossed; the highest if that is not known
     * @param afterForce whether the group's own commit on the target may be past records that it has not got on the source
     */
    record Facts(
            long commit,
            @Nullable OffsetAndMetadata onTarget,
            @Nullable Place earlier,
            long passedOnTarget,
            long copiedUpTo,
            TargetLogs.Bounds bounds,
            long sourceEnd,
            long returnsFrom,
            long crossedFrom,
            boolean afterForce) {

        /** The earlier place, unless the group has been sent back before it. */
        Optional<Place> standing() {
            return Optional.ofNullable(earlier).filter(place -> commit >= place.position());
        }
    }

    /** The group has no exact place now. The message says why, with the cure. */
    static final class NoPlaceException extends Exception {

        private static final long serialVersionUID = 1L;

        NoPlaceException(String message) {
            super(message, null, false, false);
        }
    }

    /** Each takes about 100 bytes. A transaction, or a change between the two clusters' records, ends a stretch. */
    private static final int MAX_STRETCHES = 500_000;

    private static final int MAX_SKIPS = 1_000;

    private static final String READ_PAST = "Let it read past that on the source";

    private final String group;

    private final TopicPair pair;

    private final TopicPartition partition;

    private final GroupPlacer placer;

    private final Cluster sourceCluster;

    private LogIndex source;

    private LogIndex target;

    private Range sourceRead = new Range(0, 0);

    private Range targetRead = new Range(0, 0);

    private long lastCommit = Long.MAX_VALUE;

    private long searchedSince;
    private int stretchesOfOthers;

    PartitionPlacer(String group, TopicPair pair, int partition, GroupPlacer placer, Cluster sourceCluster) {
        this.group = group;
        this.pair = pair;
        this.partition = new TopicPartition(pair.target().name(), partition);
        this.placer = placer;
        this.sourceCluster = sourceCluster;

        this.source = indexOf(pair.sourceLocation(), pair.source());
        this.target = indexOf(pair.targetLocation(), pair.target());
    }

    private LogIndex indexOf(TopicLocation location, TopicInfo topic) {
        return new LogIndex(new Provenance.Log(location, topic.shortId(), partition.partition()));
    }

    int stretches() {
        return source.size() + target.size();
    }

    /** What {@link #place} will most likely read on the target. */
    Range toRead(Facts facts) {
        long from = facts.commit() < lastCommit ? GroupPlacer.firstRead(facts.onTarget()) : targetRead.to();
        return new Range(
                Math.max(facts.bounds().beginning(), from), facts.bounds().end());
    }

    /**
     * @param others the stretches that the move's other partitions hold
     * @param compacted asked only if the target lacks a record. A login that may not ask gets the stricter answer
     */
    Place place(Facts facts, int others, BooleanSupplier compacted) throws NoPlaceException {
        stretchesOfOthers = others;
        long commit = facts.commit();
        long had = Math.max(commit, facts.standing().map(Place::copiesBelow).orElse(0L));
        if (facts.copiedUpTo() < had) {
            throw new NoPlaceException("It has read " + partition + " up to offset " + had
                    + ", and the copy has only reached " + facts.copiedUpTo() + ". Wait for the route");
        }
        if (facts.bounds().endsEarly()) {
            throw new NoPlaceException("An open transaction on the target hides what follows "
                    + at(facts.bounds().end()) + ". Wait until it ends");
        }
        if (commit < lastCommit || isInHistory(lastCommit) || facts.bounds().end() < targetRead.to()) {
            begin(commit, walk(facts));
        }
        lastCommit = commit;
        Reconciliation both = reconcile(facts);
        long wanted =
                Math.max(facts.bounds().beginning(), both.firstWantedOnTarget().orElse(Long.MAX_VALUE));
        if (wanted < targetRead.from() && !facts.afterForce()) {
            begin(commit, wanted);
            both = reconcile(facts);
        }
        // Compaction on the source has removed its copy, for a later value that the group must not get before it.
        if (both.firstStranger().orElse(Long.MAX_VALUE) < both.processedOnTargetBelow() && compacted.getAsBoolean()) {
            both = compare(facts, both.processedOnTargetBelow());
        }
        if (both.firstStranger().isPresent()) {
            Range purged = placer.purged().processed(group, pair, partition.partition(), commit);
            long stranger = both.firstStranger().getAsLong();
            both = stranger >= purged.from() && stranger < purged.to() ? compare(facts, purged.to()) : both;
        }
        Place place = both.place(targetRead.to());
        check(both, place, facts, compacted);
        return place;
    }

    private boolean isInHistory(long sourceOffset) {
        return placer.isInHistory(pair, partition.partition(), sourceOffset);
    }

    /** Goes past what the group has processed as group sync does, which takes no memory. */
    private long walk(Facts facts) throws NoPlaceException {
        long beginning = facts.bounds().beginning();
        OffsetAndMetadata stands = facts.onTarget();
        Placement placement = null;
        if (stands != null
                && stands.offset() > beginning
                && stands.offset() <= facts.bounds().highWatermark().offset()) {
            SyncMark mark = SyncMark.of(stands);
            placement = walk(facts, stands.offset(), mark != null && mark.isFrom(pair) ? mark.passed() : null);
        }
        if (placement == null || placement.stop() == Placement.Stop.AHEAD) {
            placement = walk(facts, beginning, Map.of());
        }
        if (placement.stop() == Placement.Stop.UNPROVEN || placement.stop() == Placement.Stop.HISTORY_LACKS) {
            throw new NoPlaceException("It stands in " + partition
                    + " before the takeover, where MirrorMaker's copies do not prove its place. " + READ_PAST);
        }
        if (placement.stop() == Placement.Stop.AT_FOREIGN) {
            throw new NoPlaceException(
                    "An application wrote " + at(placement.position())
                            + " on the target among MirrorMaker's copies, and the group has not read it. Deal with that record, and commit the group's offset on the target after it");
        }
        return placement.position();
    }

    private Placement walk(Facts facts, long from, @Nullable Map<Integer, Long> passed) {
        SourceCommit commit = new SourceCommit(
                group, pair.source(), Map.of(partition.partition(), facts.commit()), Map.of(), Map.of(), 0);
        return requireNonNull(placer.place(
                        pair,
                        partition,
                        facts.bounds().end(),
                        List.of(new GroupPlacer.Request(commit, from, passed, false)),
                        true)
                .get(group));
    }

    private void begin(long commit, long from) {
        source = indexOf(pair.sourceLocation(), pair.source());
        target = indexOf(pair.targetLocation(), pair.target());
        sourceRead = new Range(commit, commit);
        targetRead = new Range(from, from);
        searchedSince = Long.MAX_VALUE;
    }

    private Reconciliation reconcile(Facts facts) throws NoPlaceException {
        long lastWhole = lastCommit;
        // A reading that fails halfway leaves an index that must not be added to.
        lastCommit = Long.MAX_VALUE;
        read(
                placer.targetReader(),
                List.of(new Range(targetRead.to(), facts.bounds().end())),
                target);
        targetRead = new Range(
                targetRead.from(), Math.max(targetRead.to(), facts.bounds().end()));
        // Up to there, only a record's own header says whether the group skips it.
        long whole = Math.max(
                sourceRead.to(), facts.standing().map(Place::copiesBelow).orElse(0L));
        read(
                placer.sourceReader(),
                whole == sourceRead.to() ? List.of() : List.of(new Range(sourceRead.to(), whole)),
                source);
        read(
                placer.sourceReader(),
                onTarget(facts).copiesOf(source).missingIn(new Range(whole, facts.copiedUpTo())),
                source);
        sourceRead = new Range(sourceRead.from(), Math.max(sourceRead.to(), facts.copiedUpTo()));
        long oldest = target.oldestNotFrom(source).orElse(Long.MAX_VALUE);
        if (oldest < searchedSince) {
            // A copy keeps its timestamp, so none of those records lies before the first that is as late.
            long from = sourceCluster.readingAdmin().offsetAt(partition, oldest, sourceRead.from());
            read(placer.sourceReader(), List.of(new Range(from, sourceRead.from())), source);
            sourceRead = new Range(from, sourceRead.to());
            searchedSince = oldest;
        }
        lastCommit = lastWhole;
        // What came before the source's first copy never crossed or has expired there, and staying would not bring it.
        long beforeFirstCopy = targetRead.from() > facts.bounds().beginning()
                ? 0
                : source.copiesOf(target).ranges().stream()
                        .mapToLong(Range::from)
                        .findFirst()
                        .orElse(0);
        return compare(facts, Math.min(beforeFirstCopy, facts.crossedFrom()));
    }

    /** @param passed the target's own records below this offset are not for the group, unless the source has them ahead */
    private Reconciliation compare(Facts facts, long passed) {
        return new Reconciliation(
                source,
                onTarget(facts),
                facts.commit(),
                facts.standing().map(source::skippedBy).orElse(List.of()),
                Math.max(facts.passedOnTarget(), passed));
    }

    private LogIndex onTarget(Facts facts) {
        return target.markingOutlived(source, facts.copiedUpTo(), facts.sourceEnd());
    }

    private void read(PartitionReader reader, List<Range> ranges, LogIndex index) throws NoPlaceException {
        if (ranges.isEmpty()) {
            return;
        }
        int room = MAX_STRETCHES - stretchesOfOthers - stretches() + index.size();
        PartitionReader.Cursor cursor =
                reader.cursor(partition, 0, ranges.get(ranges.size() - 1).to());
        for (Range range : ranges) {
            cursor.skipTo(range.from());
            for (ConsumerRecord<byte[], byte[]> record = cursor.peek();
                    record != null && record.offset() < range.to();
                    record = cursor.peek()) {
                index.add(record);
                cursor.next();
                if (index.size() > room) {
                    begin(0, 0);
                    throw new NoPlaceException("It is too far behind in " + partition + ": a move places at most "
                            + MAX_STRETCHES + " transactions. Let it catch up on the source");
                }
            }
        }
    }

    private void check(Reconciliation both, Place place, Facts facts, BooleanSupplier compacted)
            throws NoPlaceException {
        long beginning = facts.bounds().beginning();
        long outlived = onTarget(facts).outlivedBelow();
        if (outlived > (facts.onTarget() == null ? 0 : facts.onTarget().offset())) {
            throw new NoPlaceException(
                    "The source has lost the originals of the copies before " + at(outlived)
                            + " on the target, and it is not known whether the group has processed them. Deal with those records, and commit the group's offset on the target after them");
        }
        if (both.firstReused().isPresent()) {
            throw new NoPlaceException(at(both.firstReused().getAsLong())
                    + " on the target has the origin of an earlier record and is newer, as after a truncation. "
                    + READ_PAST);
        }
        Optional<Range> lacking = both.lacking(new Range(beginning, targetRead.from())).ranges().stream()
                .filter(range -> !isInHistory(range.to() - 1))
                .findFirst();
        if (lacking.isPresent() && (place.position() == beginning || !compacted.getAsBoolean())) {
            throw new NoPlaceException("It has yet to read " + at(lacking.get().from())
                    + ", which the target does not have: it was left out, dead-lettered or deleted there. "
                    + READ_PAST);
        }
        long stranger = isInHistory(facts.commit()) ? -1 : both.firstStranger().orElse(-1);
        boolean placedByHand = facts.onTarget() != null && SyncMark.of(facts.onTarget()) == null;
        // The group would get one that is on its way back even if it stayed.
        if (stranger >= 0
                && stranger < facts.returnsFrom()
                && (both.hasProcessedAfter(stranger)
                        || (stranger == beginning && facts.commit() > 0 && !placedByHand))) {
            throw new NoPlaceException("On the target it would get " + at(stranger)
                    + ", which the source does not hold, and which may be another tool's copy of a record that it has processed."
                    + " Let a route back bring that record, or commit the group's offset on the target by hand");
        }
        if (place.skips().size() > MAX_SKIPS) {
            throw new NoPlaceException(
                    "More than " + MAX_SKIPS + " stretches that it has processed lie among those that it has not, from "
                            + at(place.position()) + " on the target. " + READ_PAST);
        }
    }

    private String at(long offset) {
        return partition + "@" + offset;
    }
}
