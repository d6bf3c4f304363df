package dev.twinkafka.internal.place;

import dev.twinkafka.internal.place.OffsetRanges.Range;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a move put a group in one partition.
 *
 * @param sourceOffset its commit on the cluster that it left
 * @param position its first unprocessed record on the cluster that it came to
 * @param skips the later offsets there that it has processed already, or that repeat an earlier record
 * @param newestTimestamp no record in the skips is newer, so one that is lies in a log that was written again
 */
public record Place(long sourceOffset, long position, List<Range> skips, long newestTimestamp) {

    /** The offset from which nothing is skipped. */
    public long end() {
        return skips.isEmpty() ? position : skips.get(skips.size() - 1).to();
    }

    /** How many offsets a consumer has to skip; 0 where the place is one offset. */
    public long skipped() {
        return skips.stream().mapToLong(range -> range.to() - range.from()).sum();
    }

    public Place withoutSkips() {
        return new Place(sourceOffset, position, List.of(), newestTimestamp);
    }

    public static Place parse(String text) {
        String[] parts = text.split(":");
        return new Place(
                Long.parseLong(parts[0]),
                Long.parseLong(parts[1]),
                Stream.of(parts).skip(3).map(Range::parse).toList(),
                Long.parseLong(parts[2]));
    }

    public String format() {
        return sourceOffset + ":" + position + ":" + newestTimestamp
                + skips.stream().map(range -> ":" + range.format()).collect(Collectors.joining());
    }
}
