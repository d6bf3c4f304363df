package dev.twinkafka.internal.sync.place;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.log.OffsetRanges;
import dev.twinkafka.internal.log.OffsetRanges.Range;
import dev.twinkafka.internal.place.Place;
import dev.twinkafka.internal.provenance.Provenance;
import dev.twinkafka.internal.provenance.TopicLocation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReconciliationTests {

    private static final List<Provenance.Log> LOGS = List.of(
            new Provenance.Log(new TopicLocation(1, 9), 11, 0), new Provenance.Log(new TopicLocation(2, 9), 22, 0));

    /** A record by where it was first written. Null stands for a transaction's marker. */
    private record Entry(int origin, long offset, long timestamp) {}

    /** Two logs that are both written, a route each way that lags and crashes, and one group that reads and moves. */
    private static final class World {

        final Random random;

        final List<List<Entry>> logs = List.of(new ArrayList<>(), new ArrayList<>());

        final int[] copied = new int[2];

        final long[] commits = new long[2];

        final List<Entry> processed = new ArrayList<>();

        /** Whether some copies are forwarded with no header, and some originals inherit one. */
        final boolean untidy;

        Place place = new Place(0, 0, 0, List.of(), -1, 0);
        int active;

        long clock;

        World(long seed) {
            random = new Random(seed);
            untidy = seed % 2 == 0;
        }

        /** The same for a record wherever it is asked. */
        boolean isOdd(Entry entry) {
            return untidy && entry.timestamp() % 5 == 0;
        }

        ConsumerRecord<Object, Object> asRead(Entry entry) {
            Headers headers = new RecordHeaders();
            if ((entry.origin() != active) != isOdd(entry)) {
                headers.add(Provenance.HEADER, new byte[0]);
            }
            return new ConsumerRecord<>(
                    "t",
                    0,
                    commits[active],
                    entry.timestamp(),
                    TimestampType.CREATE_TIME,
                    0,
                    0,
                    null,
                    null,
                    headers,
                    Optional.empty());
        }

        void write(int side) {
            logs.get(side)
                    .add(
                            random.nextInt(6) == 0
                                    ? null
                                    : new Entry(side, logs.get(side).size(), clock++));
        }

        void copy(int side, int most) {
            for (int i = 0; i < most && copied[side] < logs.get(side).size(); i++) {
                Entry entry = logs.get(side).get(copied[side]++);
                if (entry != null && entry.origin() == side) {
                    logs.get(1 - side).add(entry);
                }
            }
        }

        void read(int most) {

            for (int i = 0; i < most && commits[active] < logs.get(active).size(); i++) {
                Entry entry = logs.get(active).get((int) commits[active]);
                if (entry != null && !place.filter().test(asRead(entry))) {
                    processed.add(entry);
                }
                commits[active]++;
            }
        }

        LogIndex index(int side, long from) {
            LogIndex index = new LogIndex(LOGS.get(side));
            for (int at = (int) from; at < logs.get(side).size(); at++) {
                Entry entry = logs.get(side).get(at);
                if (entry != null) {
                    index.add(
                            at,
                            LOGS.get(entry.origin()),
                            entry.offset(),
                            isOdd(entry)
                                    ? LogIndex.Mark.UNRELIABLE
                                    : entry.origin() == side ? LogIndex.Mark.NONE : LogIndex.Mark.COPY,
                            0,
                            entry.timestamp());
                }
            }
            return index;
        }

        /** The group's offset on the target may have expired. */
        void move() {
            copy(active, Integer.MAX_VALUE);
            int target = 1 - active;
            long from = random.nextBoolean() ? 0 : commits[target];
            Reconciliation both = new Reconciliation(
                    index(active, 0),
                    index(target, from),
                    commits[active],
                    index(active, 0).skippedBy(place),
                    0);
            assertThat(both.lacking(new Range(0, from)).ranges()).isEmpty();
            assertThat(both.firstReused()).isEmpty();
            place = Place.parse(both.place(logs.get(target).size()).format());
            active = target;
            commits[target] = place.position();
        }
    }

    @Test
    void overAnyInterleavingRepeatsAndMovesTheGroupGetsEachRecordOnceAndInItsWritersOrder() {
        int skipping = 0;
        for (int seed = 0; seed < 2_000; seed++) {
            World world = new World(seed);
            for (int step = 0; step < 120; step++) {
                int side = world.random.nextInt(2);
                switch (world.random.nextInt(14)) {
                    case 0, 1, 2, 3, 4, 5 -> world.write(side);
                    case 6, 7, 8 -> world.copy(side, world.random.nextInt(8));
                    case 9, 10, 11 -> world.read(world.random.nextInt(6));
                    // A repeat that reaches the group where it runs is the route's own doing, and no move's.
                    case 12 ->
                        world.copied[world.active] = Math.max(0, world.copied[world.active] - world.random.nextInt(10));
                    default -> {
                        world.move();
                        skipping += world.place.skipsAny() ? 1 : 0;
                    }
                }
            }
            world.copy(1 - world.active, Integer.MAX_VALUE);
            world.read(Integer.MAX_VALUE);
            for (int side = 0; side < 2; side++) {
                int origin = side;
                assertThat(world.processed.stream()
                                .filter(entry -> entry.origin() == origin)
                                .toList())
                        .as("seed %d", seed)
                        .isEqualTo(world.logs.get(side).stream()
                                .filter(entry -> entry != null && entry.origin() == origin)
                                .toList());
            }
        }
        assertThat(skipping).isGreaterThan(2_000);
    }

    @Test
    void writersThatTakeTurnsOnBothClustersCostOneNumberHoweverManyRecords() {
        World world = new World(1);
        for (int i = 0; i < 20_000; i++) {
            world.write(0);
            world.copy(0, 1);
            world.write(1);
        }
        world.read(Integer.MAX_VALUE);
        int processed = world.processed.size();

        world.move();
        world.read(Integer.MAX_VALUE);

        assertThat(world.place.skips()).isEmpty();
        assertThat(world.place.skipped()).isBetween(processed - 10L, (long) processed);
        assertThat(world.processed).doesNotHaveDuplicates().hasSize((int)
                world.logs.get(1).stream().filter(Objects::nonNull).count());
    }

    private static LogIndex copies(long... offsets) {
        LogIndex index = new LogIndex(LOGS.get(1));
        for (int at = 0; at < offsets.length; at++) {
            index.add(at, LOGS.get(0), offsets[at], LogIndex.Mark.COPY, 0, offsets[at]);
        }
        return index;
    }

    private static LogIndex originals(int count) {
        LogIndex index = new LogIndex(LOGS.get(0));
        IntStream.range(0, count).forEach(at -> index.add(at, LOGS.get(0), at, LogIndex.Mark.NONE, 0, at));
        return index;
    }

    @Test
    void oldOffsetThatComesLateForTheFirstTimeIsKept() {
        Place place = new Reconciliation(originals(6), copies(0, 1, 4, 5, 2, 3, 4, 5), 1, List.of(), 0).place(8);

        assertThat(place).isEqualTo(new Place(1, 1, 0, List.of(new Range(6, 8)), 5, 2));
    }

    /** The source had six records, and has lost them from some offset on.  */
    @ParameterizedTest
    @CsvSource({
        "0 1 2 3 4 5 0 1 2, 3, 3, 9",
        "0 1 2 3 4 5 0 1 2, 3, 1, 7",
        "0 1 2 3 4 5, 0, 0, 6",
        "0 1 2 3 4 5 2 3, 4, 3, 7",
        "0 1 2 3 4 5, 2, 2, 6"
    })
    void copiesOfRecordsThatTheSourceHasLostDoNotStandForItsNewOnes(
            String origins, int end, long commit, long position) {
        long[] offsets =
                Stream.of(origins.split(" ")).mapToLong(Long::parseLong).toArray();
        LogIndex target = copies(offsets).markingOutlived(originals(end), end, end);

        Reconciliation both = new Reconciliation(originals(end), target, commit, List.of(), 0);

        assertThat(target.outlivedBelow()).isEqualTo(6);
        assertThat(both.place(offsets.length)).isEqualTo(new Place(commit, position, 0, List.of(), -1, 0));
        assertThat(both.lacking(new Range(0, 0)).ranges()).isEmpty();
        assertThat(both.firstReused()).isEmpty();
    }

    @Test
    void copiesFromATopicThatHadAnotherIdAreOutlived() {
        LogIndex madeAgain = new LogIndex(new Provenance.Log(LOGS.get(0).place(), 12, 0));

        assertThat(copies(0, 1, 2).markingOutlived(madeAgain, 0, 0).outlivedBelow())
                .isEqualTo(3);
    }

    @Test
    void repeatsAndCopiesBeyondTheRoutesCommitAreNotOutlived() {
        assertThat(copies(0, 1, 2, 3, 1, 2).markingOutlived(originals(4), 1, 4).outlivedBelow())
                .isZero();
    }

    @Test
    void unprocessedRecordWithNoCopyIsNamedAndAProcessedOneIsNot() {
        Reconciliation both = new Reconciliation(originals(6), copies(0, 2, 3, 5), 2, List.of(), 0);

        assertThat(both.lacking(new Range(0, 0)).ranges()).containsExactly(new Range(4, 5));
    }

    @Test
    void targetsOwnRecordWhoseCopyIsMissingIsKeptUnlessItIsKnownToBeSuperseded() {
        LogIndex source = new LogIndex(LOGS.get(0));
        source.add(0, LOGS.get(1), 1, LogIndex.Mark.COPY, 0, 1);
        LogIndex target = new LogIndex(LOGS.get(1));
        IntStream.range(0, 2).forEach(at -> target.add(at, LOGS.get(1), at, LogIndex.Mark.NONE, 0, at));

        Reconciliation both = new Reconciliation(source, target, 1, List.of(), 0);

        assertThat(both.place(2)).isEqualTo(new Place(1, 0, 0, List.of(new Range(1, 2)), 1, 1));
        assertThat(new Reconciliation(source, target, 1, List.of(), both.processedOnTargetBelow())
                        .place(2)
                        .position())
                .isEqualTo(2);
    }

    @Test
    void offsetThatATruncatedSourceUsedAgainIsNoRepeat() {
        LogIndex target = copies(0, 1, 2);
        target.add(3, LOGS.get(0), 2, LogIndex.Mark.COPY, 0, 99);

        assertThat(new Reconciliation(originals(3), target, 1, List.of(), 0).firstReused())
                .hasValue(3);
    }

    @Test
    void rangesAgreeWithASetOfTheirOffsets() {
        Random random = new Random(1);
        for (int round = 0; round < 2_000; round++) {
            OffsetRanges ranges = new OffsetRanges();
            BitSet bits = new BitSet();
            for (int i = random.nextInt(8); i > 0; i--) {
                int from = random.nextInt(40);
                int to = from + random.nextInt(8);
                ranges.add(new Range(from, to));
                bits.set(from, to);
            }
            int from = random.nextInt(40);
            int to = from + random.nextInt(20);
            assertThat(ranges.missingIn(new Range(from, to)).stream()
                            .flatMap(range ->
                                    LongStream.range(range.from(), range.to()).boxed())
                            .toList())
                    .isEqualTo(LongStream.range(from, to)
                            .filter(offset -> !bits.get((int) offset))
                            .boxed()
                            .toList());
            assertThat(ranges.contains(from)).isEqualTo(bits.get(from));
        }
    }
}
