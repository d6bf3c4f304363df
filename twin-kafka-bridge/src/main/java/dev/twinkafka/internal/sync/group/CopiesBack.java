package dev.twinkafka.internal.sync.group;

import static java.util.Objects.requireNonNullElseGet;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicPair;
import dev.twinkafka.internal.support.BoundedCache;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a group has read a target record that the route did not write. In a failback that is an original, whose
 * copy came to the source by the route the other way. In a mesh it may be a third cluster's, which sent the source a
 * copy too. The group has read it if that copy lies before its position. Ask in the target partition's order.
 */
final class CopiesBack {

    /** A record where it was first written, and the source partition that is searched for its copy. */
    record Original(TopicInfo source, int partition, Provenance.Log log, long offset) {}

    private final TopicPair pair;
    private final BoundedCache<Original, Long> searchedUpTo;
    private final TopicPartition partition;
    private final long position;
    private final PartitionReader sourceReader;
    private final Cluster source;
    private final SourceEnds ends;
    private final Supplier<Range> askPurged;

    /** Only the copies from one log are in the same order on both clusters. */
    private final Map<Provenance.Log, PartitionReader.Cursor> behind = new HashMap<>();

    private @Nullable Map<Provenance.Log, Long> firstAhead;
    private @Nullable Range purged;

    /**
     * @param position the group's in the source partition of this number
     * @param searchedUpTo the source offsets below which an original has no copy, kept for all groups and rounds
     * @param purged see {@link PurgedCopies#processed}
     */
    CopiesBack(
            TopicPair pair,
            int partition,
            long position,
            PartitionReader sourceReader,
            Cluster source,
            SourceEnds ends,
            BoundedCache<Original, Long> searchedUpTo,
            Supplier<Range> purged) {
        this.askPurged = purged;
        this.searchedUpTo = searchedUpTo;
        this.pair = pair;
        this.partition = new TopicPartition(pair.source().name(), partition);
        this.position = position;
        this.sourceReader = sourceReader;
        this.source = source;
        this.ends = ends;
    }

    /** The source offset at which the group read a copy of the record; -1 if it did not. */
    long readAt(ConsumerRecord<byte[], byte[]> record) {
        long at = find(
                record,
                new Provenance.Log(pair.targetLocation(), pair.target().shortId(), record.partition()),
                record.offset(),
                false);
        Provenance sibling = at < 0 ? Provenance.ofCopyAt(pair.targetLocation(), record) : null;
        if (sibling != null) {
            return sibling.replayed() ? at : find(record, sibling.log(), sibling.offset(), true);
        }
        // Where a purged copy lay is not known any more.
        return at < 0 && isPurged(record.offset()) ? 0 : at;
    }

    private boolean isPurged(long offset) {
        purged = requireNonNullElseGet(purged, askPurged);
        return offset >= purged.from() && offset < purged.to();
    }

    /** @param sameContent whether the two must be equal, as copies that different routes made need not be */
    private long find(ConsumerRecord<byte[], byte[]> wanted, Provenance.Log log, long offset, boolean sameContent) {
        Original key = new Original(pair.source(), partition.partition(), log, offset);
        PartitionReader.Cursor cursor = behind.get(log);
        Long searchEnd = null;
        if (cursor == null) {
            long end = Math.min(position, ends.of(partition));
            // A copy keeps its timestamp, so none of this record lies before the first that is as late.
            long from = source.readingAdmin().offsetAt(partition, wanted.timestamp(), end);
            searchEnd = end;
            cursor = sourceReader.cursor(partition, Math.max(from, searchedUpTo.get(key, () -> 0L)), end);
            behind.put(log, cursor);
        }
        for (ConsumerRecord<byte[], byte[]> record = cursor.peek(); record != null; record = cursor.peek()) {
            Provenance copy = Provenance.ofCopyAt(pair.sourceLocation(), record);
            if (copy != null && copy.log().equals(log) && !copy.replayed() && copy.offset() >= offset) {
                boolean same = copy.offset() == offset
                        && (!sameContent
                                || (Arrays.equals(record.key(), wanted.key())
                                        && Arrays.equals(record.value(), wanted.value())));
                return same && offset < firstAhead().getOrDefault(log, Long.MAX_VALUE) ? record.offset() : -1;
            }
            cursor.next();
        }
        if (searchEnd != null) {
            searchedUpTo.put(key, Math.max(searchEnd, searchedUpTo.get(key, () -> 0L)));
        }
        return -1;
    }

    /**
     * Each log's lowest original that has a copy still ahead of the group. A position may have been placed at the repeat
     * of a record, and its first copy then lies behind the group unread.
     */
    private Map<Provenance.Log, Long> firstAhead() {
        if (firstAhead == null) {
            Map<Provenance.Log, Long> lowest = new HashMap<>();
            PartitionReader.Cursor ahead = sourceReader.cursor(partition, position, ends.of(partition));
            int left = PositionWalk.LOOK_AHEAD;
            long bytes = 0;
            for (ConsumerRecord<byte[], byte[]> record = ahead.next();
                    record != null && left-- > 0 && bytes < PositionWalk.LOOK_AHEAD_BYTES;
                    record = ahead.next()) {
                bytes += PartitionReader.weightOf(record);
                Provenance copy = Provenance.ofCopyAt(pair.sourceLocation(), record);
                if (copy != null) {
                    lowest.merge(copy.log(), copy.offset(), Math::min);
                }
            }
            firstAhead = lowest;
        }
        return firstAhead;
    }
}
