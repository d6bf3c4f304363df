package dev.twinkafka.internal.switchover.protocol;

import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which records of one partition an application has written within a short stretch of it. Any other there that is no copy
 * shows another writer.
 */
public record Sample(Range stretch, List<Range> own) {

    static Sample parse(List<String> ranges) {
        return new Sample(
                Range.parse(ranges.get(0)),
                ranges.stream().skip(1).map(Range::parse).toList());
    }

    String format() {
        return Stream.concat(Stream.of(stretch), own.stream())
                .map(Range::format)
                .collect(Collectors.joining(":"));
    }

    /** Only where both have looked is it known what either wrote. */
    Sample and(Sample other) {
        return new Sample(
                new Range(Math.max(stretch.from(), other.stretch.from()), Math.min(stretch.to(), other.stretch.to())),
                Stream.concat(own.stream(), other.own.stream()).toList());
    }

    /** The offsets that it did not write. */
    public List<Range> others() {
        return OffsetRanges.of(own).missingIn(stretch);
    }
}
