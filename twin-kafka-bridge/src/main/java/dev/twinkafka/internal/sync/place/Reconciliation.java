package dev.twinkafka.internal.sync.place;

import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.sync.place.LogIndex.Stretch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Holds what a group has yet to process on the source against what the target has from some offset on. The two logs may
 * have the same records in different orders, and either may repeat some. A record is left out only on evidence: the
 * group has processed that very record, or gets it from an earlier offset.
 */
public final class Reconciliation {

    private static final long NONE = -1;

    private final LogIndex source;

    private final LogIndex target;

    private final long commit;

    /** The source offsets that the group will not be given there. */
    private final OffsetRanges done;

    /** Each by the offsets of the log that the records came from. */
    private final Map<Provenance.Log, OffsetRanges> wanted = new HashMap<>();

    private final Map<Provenance.Log, OffsetRanges> closed = new HashMap<>();

    private final Map<Provenance.Log, OffsetRanges> given = new HashMap<>();

    private final Map<Provenance.Log, Long> newest = new HashMap<>();

    private final OffsetRanges kept = new OffsetRanges();

    private final OffsetRanges dropped = new OffsetRanges();

    /** Those of them that a consumer cannot tell by a header. */
    private final OffsetRanges droppedUnmarked = new OffsetRanges();

    private long firstKeptWithHeader = Long.MAX_VALUE;
    private long newestDropped = NONE;

    private long firstStranger = NONE;

    private long firstReused = NONE;

    /**
     * @param source every record from the commit on that has no copy in the target's index, and before the commit those
     *     that came from elsewhere
     * @param sourceSkips what an earlier move has the group leave out on the source
     * @param passedOnTarget the target's own records below this offset lie behind the group, unless the source has them ahead
     */
    public Reconciliation(LogIndex source, LogIndex target, long commit, List<Range> sourceSkips, long passedOnTarget) {
        this.source = source;
        this.target = target;
        this.commit = commit;
        this.done = OffsetRanges.of(sourceSkips);
        done.add(new Range(0, commit));
        for (Stretch stretch : source.stretches()) {
            done.missingIn(stretch.at())
                    .forEach(ahead -> in(wanted, stretch.origin()).add(ahead.shift(stretch.shift())));
        }
        done.ranges().forEach(in(closed, source.log())::add);
        close(target.log(), new Range(0, passedOnTarget));
        for (Stretch stretch : source.stretches()) {
            if (!stretch.origin().equals(source.log())) {
                done.heldIn(stretch.at()).forEach(behind -> close(stretch.origin(), behind.shift(stretch.shift())));
                newest.merge(stretch.origin(), stretch.newestTimestamp(), Math::max);
            }
        }
        target.stretches().forEach(stretch -> sort(stretch, passedOnTarget));
    }

    private static OffsetRanges in(Map<Provenance.Log, OffsetRanges> sets, Provenance.Log log) {
        return sets.computeIfAbsent(log, key -> new OffsetRanges());
    }

    /** A record that lies both behind and ahead is not closed: a position may have been put at its repeat. */
    private void close(Provenance.Log origin, Range offsets) {
        in(wanted, origin).missingIn(offsets).forEach(in(closed, origin)::add);
    }

    private void sort(Stretch stretch, long passedOnTarget) {
        if (stretch.mark() == LogIndex.Mark.OUTLIVED) {
            // Whoever marked them sees to it that the group has been past them.
            dropped.add(stretch.at());
            droppedUnmarked.add(stretch.at());
            newestDropped = Math.max(newestDropped, stretch.newestTimestamp());
            return;
        }
        Provenance.Log origin = stretch.origin();
        boolean copied = origin.equals(source.log());
        List<Range> left = in(closed, origin).heldIn(stretch.inOrigin());
        // After a truncation other records have the same offsets. They are newer, which a repeat is not.
        boolean known = copied
                ? left.stream().allMatch(range -> done.missingIn(range).isEmpty())
                : left.isEmpty() || (origin.equals(target.log()) && stretch.at().from() < passedOnTarget);
        if (!known && stretch.firstTimestamp() > newest.getOrDefault(origin, Long.MIN_VALUE) && firstReused == NONE) {
            firstReused = stretch.at().from();
        }
        for (Range range : left) {
            dropped.add(range.shift(-stretch.shift()));
            if (stretch.mark() != LogIndex.Mark.COPY) {
                droppedUnmarked.add(range.shift(-stretch.shift()));
            }
            newestDropped = Math.max(newestDropped, stretch.newestTimestamp());
        }
        for (Range range : in(closed, origin).missingIn(stretch.inOrigin())) {
            kept.add(range.shift(-stretch.shift()));
            if (stretch.mark() != LogIndex.Mark.NONE) {
                firstKeptWithHeader = Math.min(firstKeptWithHeader, range.from() - stretch.shift());
            }
            in(given, origin).add(range);
            List<Range> strangers = copied ? List.of() : in(wanted, origin).missingIn(range);
            if (!strangers.isEmpty() && firstStranger == NONE) {
                firstStranger = strangers.get(0).from() - stretch.shift();
            }
        }
        // Only the route of a move is known to make one copy of each record.
        if (copied) {
            in(closed, origin).add(stretch.inOrigin());
            newest.merge(origin, stretch.newestTimestamp(), Math::max);
        }
    }

    /** @param end of what the target's index covers */
    public Place place(long end) {
        List<Range> ahead = kept.ranges();
        long position = ahead.isEmpty() ? end : ahead.get(0).from();
        List<Range> behind = dropped.heldIn(new Range(position, end));
        long copiesBelow = behind.stream()
                .filter(range -> range.to() <= firstKeptWithHeader
                        && !droppedUnmarked.missingIn(range).isEmpty())
                .mapToLong(Range::to)
                .max()
                .orElse(0);
        List<Range> skips = kept.missingIn(new Range(position, end)).stream()
                .filter(gap -> !droppedUnmarked.heldIn(gap).isEmpty()
                        || !dropped.heldIn(new Range(Math.max(gap.from(), copiesBelow), gap.to()))
                                .isEmpty())
                .toList();
        return new Place(
                commit,
                position,
                copiesBelow,
                skips,
                behind.isEmpty() ? NONE : newestDropped,
                behind.stream().mapToLong(Range::length).sum());
    }

    /**
     * The source's unprocessed records that the group would not get on the target.
     *
     * @param passed the target's offsets before its index, whose own records the group has been past
     */
    public OffsetRanges lacking(Range passed) {
        OffsetRanges own = OffsetRanges.of(in(given, target.log()).ranges());
        own.add(passed);
        OffsetRanges lacking = new OffsetRanges();
        for (Stretch stretch : source.stretches()) {
            OffsetRanges there = stretch.origin().equals(target.log()) ? own : in(given, stretch.origin());
            done.missingIn(stretch.at()).stream()
                    .flatMap(ahead -> in(given, source.log()).missingIn(ahead).stream())
                    .flatMap(uncopied -> there.missingIn(uncopied.shift(stretch.shift())).stream())
                    .forEach(range -> lacking.add(range.shift(-stretch.shift())));
        }
        return lacking;
    }

    /** The lowest of the target's own records that the group has yet to process on the source. */
    public OptionalLong firstWantedOnTarget() {
        return in(wanted, target.log()).ranges().stream().mapToLong(Range::from).findFirst();
    }

    /** The offset after the last of the target's own records that lie behind the group; 0 if none does. */
    public long processedOnTargetBelow() {
        return in(closed, target.log()).ranges().stream()
                .mapToLong(Range::to)
                .max()
                .orElse(0);
    }

    /** The first record that the group would get on the target and that the source does not hold. */
    public OptionalLong firstStranger() {
        return firstStranger == NONE ? OptionalLong.empty() : OptionalLong.of(firstStranger);
    }

    /** Whether the group has processed a record that lies after that offset on the target. */
    public boolean hasProcessedAfter(long offset) {
        return target.stretches().stream()
                .filter(stretch ->
                        stretch.at().from() > offset && stretch.origin().equals(source.log()))
                .anyMatch(stretch -> stretch.inOrigin().from() < commit);
    }

    /** The first record on the target that has the origin of an earlier one, and is not the same. */
    public OptionalLong firstReused() {
        return firstReused == NONE ? OptionalLong.empty() : OptionalLong.of(firstReused);
    }
}
