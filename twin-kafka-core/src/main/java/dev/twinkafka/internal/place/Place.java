package dev.twinkafka.internal.place;

import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.provenance.Provenance;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Where a move put a group in one partition.
 *
 * @param sourceOffset its commit on the cluster that it left
 * @param position its first unprocessed record on the cluster that it came to
 * @param copiesBelow it has processed every record between the position and this offset that has a provenance header.
 *     So however finely two clusters' writers take turns, one number tells their records apart
 * @param skips any other later offsets that it has processed already, or that repeat an earlier record
 * @param newestTimestamp no record to be skipped is newer, so one that is lies in a log that was written again
 * @param skipped how many records all that covers
 */
public record Place(
        long sourceOffset, long position, long copiesBelow, List<Range> skips, long newestTimestamp, long skipped) {

    /** The offset from which nothing is skipped. */
    public long end() {
        return Math.max(
                Math.max(position, copiesBelow),
                skips.isEmpty() ? 0 : skips.get(skips.size() - 1).to());
    }

    public boolean skipsAny() {
        return end() > position;
    }

    /** Whether the group is not to be given a record that lies at or after the position. */
    public Predicate<ConsumerRecord<?, ?>> filter() {
        OffsetRanges ranges = OffsetRanges.of(skips);
        long firstRange = skips.isEmpty() ? Long.MAX_VALUE : skips.get(0).from();
        return record -> ((record.offset() < copiesBelow && record.headers().lastHeader(Provenance.HEADER) != null)
                        || (record.offset() >= firstRange && ranges.contains(record.offset())))
                && record.timestamp() <= newestTimestamp;
    }

    public Place withoutSkips() {
        return new Place(sourceOffset, position, 0, List.of(), newestTimestamp, 0);
    }

    public static Place parse(String text) {
        String[] halves = text.split("/");
        String[] parts = halves[0].split(":");
        List<Range> skips = Stream.of(parts).skip(3).map(Range::parse).toList();
        return new Place(
                Long.parseLong(parts[0]),
                Long.parseLong(parts[1]),
                halves.length > 1 ? Long.parseLong(halves[1]) : 0,
                skips,
                Long.parseLong(parts[2]),
                halves.length > 1
                        ? Long.parseLong(halves[2])
                        : skips.stream().mapToLong(Range::length).sum());
    }

    public String format() {
        return sourceOffset + ":" + position + ":" + newestTimestamp
                + skips.stream().map(range -> ":" + range.format()).collect(Collectors.joining())
                + (skipsAny() ? "/" + copiesBelow + "/" + skipped : "");
    }
}
