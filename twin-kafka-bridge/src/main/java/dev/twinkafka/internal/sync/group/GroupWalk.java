package dev.twinkafka.internal.sync.group;

import dev.twinkafka.internal.log.PartitionReader;
import dev.twinkafka.internal.provenance.Provenance;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Places one group in one target partition. It is shown the partition's records in order, and does no I/O itself. */
final class GroupWalk {

    /** Equal for repeats of one copy. The checksum covers its number among the results of one record. */
    private record Origin(int partition, long offset, int checksum) {}

    /** What all groups need to know of one record. */
    record Seen(
            ConsumerRecord<byte[], byte[]> record, @Nullable Provenance copy, Object origin, long weight) {

        static Seen of(ConsumerRecord<byte[], byte[]> record, @Nullable Provenance copy) {
            Object origin = copy != null && copy.isNumbered()
                    ? new Origin(copy.partition(), copy.offset(), copy.storedChecksum())
                    : record.offset();
            return new Seen(record, copy, origin, PartitionReader.weightOf(record));
        }
    }

    private final SourceCommit commit;

    private final long from;

    private final PositionWalk.LookAhead lookAhead;

    private final PositionWalk walk;

    private final Map<Integer, Long> passed;

    private final ToLongFunction<ConsumerRecord<byte[], byte[]>> readAsCopyAt;

    private boolean stoppedAtForeign;

    private boolean sawUnreadCopy;

    private boolean reachedEnd;

    private long lastRead = -1;

    private long bytesAhead;

    /** @param readAsCopyAt the source offset at which the group read one of the target's own records, or -1 */
    GroupWalk(
            SourceCommit commit,
            long from,
            Map<Integer, Long> passed,
            PositionWalk.LookAhead lookAhead,
            ToLongFunction<ConsumerRecord<byte[], byte[]>> readAsCopyAt) {
        this.commit = commit;
        this.from = from;
        this.lookAhead = lookAhead;
        this.walk = new PositionWalk(from, lookAhead);
        this.passed = new HashMap<>(passed);
        this.readAsCopyAt = readAsCopyAt;
    }

    long from() {
        return from;
    }

    void see(Seen seen) {
        ConsumerRecord<byte[], byte[]> record = seen.record();
        Provenance copy = seen.copy();
        boolean wasStopped = walk.stopped();
        long readAt = -1;
        if (copy != null) {
            readAt = commit.hasRead(copy.partition(), copy.offset()) ? copy.offset() : -1;
            sawUnreadCopy |= readAt < 0;
        } else if (!wasStopped || (stoppedAtForeign && lastRead < walk.position())) {
            readAt = readAsCopyAt.applyAsLong(record);
            stoppedAtForeign |= readAt < 0;
        }
        boolean read = readAt >= 0;
        walk.see(record.offset(), seen.origin(), read && (copy != null || !wasStopped));
        lastRead = read ? record.offset() : lastRead;
        if (walk.stopped()) {
            bytesAhead += seen.weight();
        } else {
            passed.merge(copy != null ? copy.partition() : record.partition(), readAt + 1, Math::max);
        }
    }

    void reachEnd(long end) {
        walk.reachEnd(end);
        reachedEnd = true;
    }

    boolean wantsMore() {
        return !reachedEnd && walk.wantsMore() && bytesAhead < PositionWalk.LOOK_AHEAD_BYTES;
    }

    boolean needsSecondLook() {
        return lookAhead == PositionWalk.LookAhead.FOR_A_REPEAT && walk.sawRepeat();
    }

    Placement placement(int partition) {
        long position = walk.position();
        return new Placement(position, Map.copyOf(passed), stop(partition, position));
    }

    private Placement.Stop stop(int partition, long position) {
        if (wantsMore()) {
            return Placement.Stop.UNFINISHED;
        }
        if (!walk.stopped()) {
            return Placement.Stop.AT_END;
        }
        if (lookAhead == PositionWalk.LookAhead.NONE) {
            return Placement.Stop.MOVING;
        }
        boolean rereads = lastRead >= position;
        if (!stoppedAtForeign) {
            return rereads ? Placement.Stop.BEFORE_READ_RECORDS : Placement.Stop.AT_UNREAD;
        }
        // What it has read may lie behind more foreign records than were looked at.
        boolean mayReread =
                !reachedEnd && !sawUnreadCopy && commit.hasRead(partition, passed.getOrDefault(partition, 0L));
        return rereads || mayReread ? Placement.Stop.AT_FOREIGN : Placement.Stop.AT_UNREAD;
    }
}
