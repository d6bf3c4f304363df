package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNullElse;

import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Translates a position inside MirrorMaker's history, in either direction. From the line backwards, each unread record
 * is matched with the last one like it on the other side, so all that is unread lies ahead of the result. One thread
 * uses it, and it does no I/O of its own.
 */
public final class Alignment {

    /** How well the records bear out a position. */
    public enum Proof {
        /** Exactly the unread records lie ahead of it. */
        EXACT,
        /** All unread records lie ahead of it, and so do some others. */
        REREADS,
        /** The records do not match, so it is the first that is stamped as late as any unread one. */
        BY_TIME,
        /** The same, and an unread record is nowhere on the other side. */
        LACKING
    }

    public record Position(long offset, Proof proof) {}

    /**
     * What is known once the records from one offset on have been looked at.
     *
     * @param other where the match of the lowest of them lies
     * @param unmatched the first that found none
     */
    private record Step(
            long own,
            long other,
            boolean extras,
            long oldestTimestamp,
            @Nullable Fingerprint unmatched) {}

    private static final int STEP_RECORDS = 10_000;
    private static final int MAX_STEPS = 1_000;

    private final boolean fromOriginals;
    private final NavigableMap<Long, Step> steps = new TreeMap<>();

    /** @param fromOriginals whether positions are given on MirrorMaker's source, and not on its target */
    public Alignment(boolean fromOriginals) {
        this.fromOriginals = fromOriginals;
    }

    /** Both logs end at the line. */
    public Position translate(Log own, Log other, long position) {
        Map.Entry<Long, Step> known = steps.ceilingEntry(position);
        Step step = known != null ? known.getValue() : new Step(own.end(), other.end(), false, Long.MAX_VALUE, null);
        Iterator<Fingerprint> others = other.backwards(0, step.other());
        int seen = 0;
        Fingerprint lowest = null;
        for (Iterator<Fingerprint> unread = own.backwards(position, step.own()); unread.hasNext(); ) {
            lowest = unread.next();
            step = next(step, lowest, other, others);
            if (++seen % STEP_RECORDS == 0) {
                remember(step);
            }
        }
        remember(step);
        Fingerprint unmatched = step.unmatched();
        if (unmatched == null) {
            return new Position(step.other(), step.extras() ? Proof.REREADS : Proof.EXACT);
        }
        Fingerprint first = lowest != null
                ? lowest
                : own.stream(position, own.end()).findFirst().orElse(unmatched);
        // The originals of copies that a broker stamped may be of any age.
        long offset =
                !fromOriginals && unmatched.restamped() ? other.beginning() : other.offsetAt(step.oldestTimestamp());
        return new Position(
                offset, holds(other, offset, first) && holds(other, offset, unmatched) ? Proof.BY_TIME : Proof.LACKING);
    }

    private Step next(Step step, Fingerprint record, Log other, Iterator<Fingerprint> others) {
        long oldest = Math.min(step.oldestTimestamp(), record.timestamp());
        boolean extras = step.extras();
        long floor = 0;
        for (int passed = 1; step.unmatched() == null && others.hasNext(); passed++) {
            Fingerprint candidate = others.next();
            if (match(record, candidate)) {
                return new Step(record.offset(), candidate.offset(), extras, oldest, null);
            }
            extras = true;
            floor = passed == STEP_RECORDS && !record.restamped() ? other.offsetAt(record.timestamp()) : floor;
            if (candidate.offset() < floor) {
                break;
            }
        }
        return new Step(record.offset(), step.other(), true, oldest, requireNonNullElse(step.unmatched(), record));
    }

    private boolean holds(Log other, long from, Fingerprint record) {
        return other.stream(from, other.end()).anyMatch(candidate -> match(record, candidate));
    }

    private boolean match(Fingerprint own, Fingerprint other) {
        return fromOriginals ? other.isCopyOf(own) : own.isCopyOf(other);
    }

    /** Keeps the steps evenly spread, so that a group far behind is never read for from the line again. */
    private void remember(Step step) {
        steps.put(step.own(), step);
        if (steps.size() > MAX_STEPS) {
            AtomicInteger index = new AtomicInteger();
            steps.keySet().removeIf(offset -> index.getAndIncrement() % 2 == 1);
        }
    }
}
