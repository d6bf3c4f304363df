package dev.twinkafka.internal.log;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of offsets, kept as ranges. */
public final class OffsetRanges {

    /** From one offset up to another. */
    public record Range(long from, long to) {

        public static Range parse(String text) {
            String[] ends = text.split("-");
            return new Range(Long.parseLong(ends[0]), Long.parseLong(ends[1]));
        }

        public String format() {
            return from + "-" + to;
        }

        public long length() {
            return to - from;
        }

        public Range shift(long by) {
            return new Range(from + by, to + by);
        }
    }

    private final NavigableMap<Long, Long> ends = new TreeMap<>();

    public static OffsetRanges of(Collection<Range> ranges) {
        OffsetRanges set = new OffsetRanges();
        ranges.forEach(set::add);
        return set;
    }

    public void add(Range range) {
        if (range.from() >= range.to()) {
            return;
        }
        Map.Entry<Long, Long> before = ends.floorEntry(range.from());
        long from = before != null && before.getValue() >= range.from() ? before.getKey() : range.from();
        Map<Long, Long> touched = ends.subMap(from, true, range.to(), true);
        long to = touched.values().stream().reduce(range.to(), Math::max);
        touched.clear();
        ends.put(from, to);
    }

    public boolean contains(long offset) {
        return firstMissingFrom(offset) > offset;
    }

    public long firstMissingFrom(long offset) {
        Map.Entry<Long, Long> before = ends.floorEntry(offset);
        return before == null ? offset : Math.max(offset, before.getValue());
    }

    /** The parts of a range that are not in the set, in order. */
    public List<Range> missingIn(Range range) {
        List<Range> missing = new ArrayList<>();
        long at = firstMissingFrom(range.from());
        if (at < range.to()) {
            for (Map.Entry<Long, Long> held : ends.subMap(at, range.to()).entrySet()) {
                missing.add(new Range(at, held.getKey()));
                at = held.getValue();
            }
        }
        if (at < range.to()) {
            missing.add(new Range(at, range.to()));
        }
        return missing;
    }

    /** The parts of a range that are in the set, in order. */
    public List<Range> heldIn(Range range) {
        return of(missingIn(range)).missingIn(range);
    }

    public List<Range> ranges() {
        return ends.entrySet().stream()
                .map(range -> new Range(range.getKey(), range.getValue()))
                .toList();
    }
}
