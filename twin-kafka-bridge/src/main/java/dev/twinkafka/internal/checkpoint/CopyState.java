package dev.twinkafka.internal.checkpoint;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a partition's offset stands for, beyond the place to read on from.
 *
 * @param from where the route began to copy; -1 if that is not known
 * @param gap what is gone for good, until someone accepts it
 * @param refill null unless some of several targets are being filled again
 * @param mark null where the topic has an id
 */
public record CopyState(
        long from,
        @Nullable Gap gap,
        @Nullable Refill refill,
        @Nullable RecordMark mark,
        Beyond beyond) {

    public static final CopyState UNKNOWN = new CopyState(-1, null, null, null, Beyond.UNKNOWN);

    /** What the target has of the records from the offset on. */
    public enum Beyond {
        /** The owner may have sent some, which then lie after the last copy. */
        UNKNOWN,
        /** None has been sent. */
        NOTHING,
        /** They are to be copied again, whatever is there. */
        DISREGARDED
    }

    /** The source offsets, from one up to another, among which records are missing on the target. */
    public record Gap(long from, long to) {}

    /**
     * Records below an offset go only to some targets, since the others still have them.
     *
     * @param targets by the hash code of each one's name, the offset from which it lacks records
     */
    public record Refill(long upTo, Map<Integer, Long> targets) {

        public static final Refill NONE = new Refill(0, Map.of());

        public boolean leavesOut(long offset, String target) {
            return offset < Math.min(upTo, targets.getOrDefault(target.hashCode(), upTo));
        }

        /** Goes back from a position for these deleted targets. The others keep what they have got so far. */
        public Refill andAgain(long position, Set<String> deleted) {
            Map<Integer, Long> lacking = new HashMap<>(targets);
            lacking.replaceAll((target, from) -> Math.max(from, position));
            deleted.forEach(name -> lacking.put(name.hashCode(), 0L));
            return new Refill(Math.max(upTo, position), lacking);
        }
    }

    /** Whether a position stands for any copies. */
    public boolean hasCopied(long position) {
        return position > Math.max(0, from);
    }

    public CopyState withFrom(long offset) {
        return new CopyState(offset, gap, refill, mark, beyond);
    }

    /** Widens the gap to take in these offsets. */
    public CopyState withGap(long first, long end) {
        Gap wider = gap == null ? new Gap(first, end) : new Gap(Math.min(first, gap.from), Math.max(end, gap.to));
        return new CopyState(from, wider, refill, mark, beyond);
    }

    public CopyState withoutGap() {
        return new CopyState(from, null, refill, mark, beyond);
    }

    public CopyState withRefill(@Nullable Refill value) {
        return new CopyState(from, gap, value, mark, beyond);
    }

    public CopyState withMark(@Nullable RecordMark value) {
        return new CopyState(from, gap, refill, value, beyond);
    }

    /** From this offset on, the source's log may hold other records than those that were read. */
    public CopyState cutAt(long offset) {
        return new CopyState(
                Math.min(from, offset),
                gap,
                refill == null ? null : new Refill(Math.min(refill.upTo, offset), refill.targets),
                mark != null && mark.offset() < offset ? mark : null,
                beyond);
    }

    public CopyState withBeyond(Beyond value) {
        return new CopyState(from, gap, refill, mark, value);
    }
}
