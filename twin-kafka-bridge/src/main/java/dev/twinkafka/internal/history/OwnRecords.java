package dev.twinkafka.internal.history;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Finds the records that an application wrote among MirrorMaker's copies in one partition: those with no original. It
 * remembers what it has looked at. One thread uses it, and it does no I/O of its own.
 */
public final class OwnRecords {

    private static final int WINDOW = 10_000;
    private static final int LEAD_IN = 1_000;

    /** The offsets that hold only copies. */
    private final OffsetRanges cleared = new OffsetRanges();

    private final NavigableSet<Long> found = new TreeSet<>();

    /** The first offset from this one on that is not known to hold a copy. */
    public long clearedFrom(long offset) {
        return cleared.firstMissingFrom(offset);
    }

    public boolean isOwn(long offset) {
        return found.contains(offset);
    }

    /**
     * Looks at the target from one offset up to another, or up to its first own record.
     *
     * @param source with the records of aborted transactions
     * @param compacted whether the source is, so that originals may be gone from anywhere and not only from its head
     */
    public void search(Log source, boolean compacted, Log target, long from, long to) {
        for (long at = clearedFrom(from); at < to && !isOwn(at); at = clearedFrom(from)) {
            long limit = Math.min(to, requireNonNullElse(found.ceiling(at), to));
            long end = cleared.missingIn(new Range(at, limit)).get(0).to();
            Originals originals = new Originals(source, compacted);
            if (compacted || source.beginning() > 0) {
                // A gap explains a record only in its place, which the copies before it show.
                target.stream(Math.max(0, at - LEAD_IN), at).forEach(originals::follow);
            }
            long reached = target.stream(at, end)
                    .filter(record -> !originals.explain(record))
                    .mapToLong(Fingerprint::offset)
                    .findFirst()
                    .orElse(end);
            if (reached < end) {
                found.add(reached);
            }
            cleared.add(new Range(at, reached));
        }
    }

    /** Follows the source as the copies do, past what they leave out and back where they repeat. */
    private static final class Originals {

        private final Log source;
        private final boolean compacted;
        private final Deque<Fingerprint> window = new ArrayDeque<>();
        private final Map<Long, Integer> contents = new HashMap<>();
        private Iterator<Fingerprint> rest = Collections.emptyIterator();

        /** The offset after the last original that was matched, or presumed where the source no longer has it. */
        private long passed = -1;

        private boolean matched;

        Originals(Log source, boolean compacted) {
            this.source = source;
            this.compacted = compacted;
        }

        /** Whether the record's original comes soon, or may have been where the source now has a gap. */
        boolean follow(Fingerprint record) {
            if (passed < 0) {
                // Timestamps are not quite in order.
                readFrom(Math.max(0, source.earliestOriginalOf(record) - LEAD_IN));
            }
            if (take(record)) {
                return true;
            }
            boolean gone = passed < (compacted ? goneUpTo() : source.beginning());
            passed += gone ? 1 : 0;
            return gone;
        }

        /** The same, or whether its original is anywhere else. */
        boolean explain(Fingerprint record) {
            if (follow(record)) {
                return true;
            }
            Optional<Fingerprint> original = source.stream(source.earliestOriginalOf(record), source.end())
                    .filter(record::isCopyOf)
                    .findFirst();
            original.ifPresent(match -> readFrom(match.offset() + 1));
            matched |= original.isPresent();
            return original.isPresent();
        }

        /** Until a first match shows where in the window the copies are, any of its gaps may explain one. */
        private long goneUpTo() {
            if (window.isEmpty()) {
                return source.end();
            }
            return matched
                    ? window.getFirst().offset()
                    : (rest.hasNext() ? window.getLast().offset() + 1 : source.end()) - window.size();
        }

        private void readFrom(long offset) {
            window.clear();
            contents.clear();
            rest = source.read(offset, source.end());
            // Whatever is gone between here and the record before may be the original of what comes.
            Iterator<Fingerprint> earlier = source.backwards(0, offset);
            passed = earlier.hasNext() ? earlier.next().offset() + 1 : 0;
        }

        private boolean take(Fingerprint copy) {
            while (window.size() < WINDOW && rest.hasNext()) {
                window.addLast(rest.next());
                contents.merge(window.getLast().content(), 1, Integer::sum);
            }
            Optional<Fingerprint> original = contents.containsKey(copy.content())
                    ? window.stream().filter(copy::isCopyOf).findFirst()
                    : Optional.empty();
            original.ifPresent(match -> {
                matched = true;
                passed = match.offset() + 1;
                while (!window.isEmpty() && window.getFirst().offset() < passed) {
                    contents.compute(
                            window.removeFirst().content(),
                            (content, count) -> count == null || count == 1 ? null : count - 1);
                }
            });
            return original.isPresent();
        }
    }
}
