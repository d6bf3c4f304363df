package dev.twinkafka.faults;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges each route's copies of a changing topic and a compacted one. A record may be absent only if the source lost it. */
final class Copies implements AutoCloseable {
    private final Feed plain;
    private final Feed compacted;
    private final Map<Kind, Map<Feed, Ledger>> ledgers = new EnumMap<>(Kind.class);
    private final List<Checker> checkers = new ArrayList<>();
    private final List<Destroyed> destroyed = new ArrayList<>();

    Copies(Brokers target, Feed plain, Feed compacted, Samples samples) {
        this.plain = plain;
        this.compacted = compacted;
        for (Kind kind : Kind.MIRRORS) {
            Map<Feed, Ledger> byFeed =
                    Map.of(plain, new Ledger(kind, samples), compacted, new Ledger(kind, samples.withKeys()));
            ledgers.put(kind, byFeed);
            byFeed.forEach((feed, ledger) -> checkers.add(new Checker(target, kind.nameIn(feed.topic()), ledger::add)));
        }
    }

    /** Whether, in every partition that takes writes, all copies come to hold a record at or past the mark. */
    boolean awaitPast(int[] plainMarks, int[] compactedMarks) {
        Map<Feed, int[]> marks = Map.of(plain, plainMarks, compacted, compactedMarks);
        return Time.within(
                Trial.PATIENCE,
                () -> ledgers.values().stream()
                        .flatMap(byFeed -> byFeed.entrySet().stream())
                        .allMatch(each -> each.getValue()
                                        .partitionsPast(Arrays.copyOf(
                                                requireNonNull(marks.get(each.getKey())),
                                                each.getKey().partitions()))
                                == each.getKey().partitions()));
    }

    boolean awaitLast() {
        return awaitPast(lastOf(plain), lastOf(compacted));
    }

    private static int[] lastOf(Feed feed) {
        return IntStream.of(feed.written()).map(count -> count - 1).toArray();
    }

    /** Allows the absence of these records. */
    void excuse(Destroyed records) {
        destroyed.add(records);
    }

    /** Whether a route that has read past these records lacks any of them. */
    boolean lacks(Kind kind, Destroyed records) {
        return IntStream.range(0, Samples.PARTITIONS)
                .anyMatch(partition ->
                        records.excuse(partition, ledger(kind, plain).missing(partition, records.until()[partition]))
                                > 0);
    }

    /** Of all routes together, the copies that are absent with good reason. Right once the targets are read to their ends. */
    private long absent(Feed feed) {
        return Kind.MIRRORS.stream()
                .mapToLong(kind -> ledger(kind, feed).counts(feed.written()).lost() - lost(kind, feed, feed.written()))
                .sum();
    }

    private long lost(Kind kind, Feed feed, int[] written) {
        long lost = 0;
        for (int partition = 0; partition < written.length; partition++) {
            BitSet missing = ledger(kind, feed).missing(partition, written[partition]);
            int count = written[partition];
            if (feed == plain) {
                for (Destroyed each : destroyed) {
                    each.excuse(partition, missing);
                }
            }
            lost += missing.stream()
                    .filter(number -> feed == plain || !Samples.isSuperseded(number, count))
                    .count();
        }
        return lost;
    }

    private Ledger ledger(Kind kind, Feed feed) {
        return requireNonNull(requireNonNull(ledgers.get(kind)).get(feed));
    }

    long records() {
        return Stream.of(plain, compacted)
                .flatMapToInt(feed -> IntStream.of(feed.written()))
                .asLongStream()
                .sum();
    }

    boolean finish() {
        return checkers.stream().allMatch(checker -> checker.finish(Trial.PATIENCE));
    }

    Map<Kind, Counts> counts() {
        Map<Kind, Counts> counts = new EnumMap<>(Kind.class);
        for (Kind kind : Kind.MIRRORS) {
            Counts one = ledger(kind, plain).counts(plain.written());
            Counts other = ledger(kind, compacted).counts(compacted.written());
            counts.put(
                    kind,
                    new Counts(
                            records(),
                            lost(kind, plain, plain.written()) + lost(kind, compacted, compacted.written()),
                            one.repeated() + other.repeated(),
                            one.altered() + other.altered(),
                            one.reordered() + other.reordered()));
        }
        return counts;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "Over all routes, %,d records were destroyed on the source before they were read, and %,d were compacted away.",
                absent(plain),
                absent(compacted));
    }

    @Override
    public void close() {
        checkers.forEach(Checker::close);
    }
}
