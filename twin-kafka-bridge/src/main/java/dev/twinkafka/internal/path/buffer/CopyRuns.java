package dev.twinkafka.internal.path.buffer;

import dev.twinkafka.internal.log.OffsetRanges.Range;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The stretches of one target partition that hold nothing but one lane's copies. A route back can pass them unread. It
 * does no I/O.
 */
final class CopyRuns {

    /** Anything shorter is read as quickly as it is passed. */
    private static final int MIN_LENGTH = 100;

    private static final int MAX_RUNS = 8;

    private final List<Range> earlier = new ArrayList<>();
    private long from;
    private long to;
    private boolean wroteInTransaction;
    private boolean markerDue;

    void beginAt(List<Range> stored) {
        earlier.clear();
        earlier.addAll(stored);
        Range last = earlier.isEmpty() ? null : earlier.remove(earlier.size() - 1);
        from = last == null ? 0 : last.from();
        to = last == null ? 0 : last.to();
        wroteInTransaction = false;
        markerDue = false;
    }

    void written(long offset) {
        if (offset < to) {
            beginAt(List.of());
        }
        if (offset != to && !(markerDue && offset == to + 1)) {
            if (to - from >= MIN_LENGTH) {
                earlier.add(new Range(from, to));
            }
            if (earlier.size() >= MAX_RUNS) {
                earlier.remove(Collections.min(earlier, Comparator.comparingLong(Range::length)));
            }
            from = offset;
        }
        to = offset + 1;
        wroteInTransaction = true;
        markerDue = false;
    }

    boolean wroteInTransaction() {
        return wroteInTransaction;
    }

    void extendTo(long end) {
        to = end;
    }

    /** The transaction's marker comes before the next one's first copy, so a gap of one offset there is that marker. */
    void transactionCommitted() {
        markerDue |= wroteInTransaction;
        wroteInTransaction = false;
    }

    List<Range> all() {
        return to - from < MIN_LENGTH
                ? List.copyOf(earlier)
                : Stream.concat(earlier.stream(), Stream.of(new Range(from, to)))
                        .toList();
    }
}
