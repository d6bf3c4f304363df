package dev.twinkafka.internal.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** MirrorMaker is played by a loop that copies, crashes and goes back to its stored offset. */
class HistoryTests {

    private record Memory(List<Fingerprint> records, long beginning, long end) implements Log {
        Memory(List<Fingerprint> records) {
            this(
                    records,
                    0,
                    records.isEmpty() ? 0 : records.get(records.size() - 1).offset() + 1);
        }

        Memory upTo(long line) {
            return new Memory(records, beginning, line);
        }

        @Override
        public Iterator<Fingerprint> read(long from, long to) {
            return records.stream()
                    .filter(each -> each.offset() >= from && each.offset() < Math.min(to, end))
                    .iterator();
        }

        @Override
        public long offsetAt(long timestamp) {
            return stream(0, end)
                    .filter(each -> each.timestamp() >= timestamp)
                    .mapToLong(Fingerprint::offset)
                    .findFirst()
                    .orElse(end);
        }
    }

    private record Estate(Memory source, Memory committed, Memory target, long stored, long copiedUpTo, int copies) {

        static Estate of(Random random, int kinds, boolean crashes) {
            List<Fingerprint> source = LongStream.range(0, 80)
                    .filter(offset -> random.nextInt(10) > 0)
                    .mapToObj(offset -> new Fingerprint(
                            offset,
                            kinds == 0 ? offset : random.nextInt(kinds),
                            kinds == 0 ? offset / 3 + random.nextInt(3) : 0,
                            false))
                    .toList();
            List<Fingerprint> committed = source.stream()
                    .filter(record -> !crashes || random.nextInt(12) > 0)
                    .toList();
            List<Fingerprint> read = random.nextBoolean() ? source : committed;
            List<Fingerprint> target = new ArrayList<>();
            int stored = -1;
            int highest = -1;
            int stop = random.nextInt(read.size());
            for (int next = 0; next <= stop; next++) {
                target.add(new Fingerprint(
                        target.size(), read.get(next).content(), read.get(next).timestamp(), false));
                highest = Math.max(highest, next);
                stored = random.nextInt(20) == 0 ? next : stored;
                next = crashes && random.nextInt(25) == 0 ? stored : next;
            }
            int copies = target.size();
            IntStream.range(0, random.nextInt(3))
                    .forEach(own -> target.add(new Fingerprint(target.size(), -1, 50, false)));
            Memory all = new Memory(source);
            return new Estate(
                    all,
                    new Memory(committed, 0, all.end()),
                    new Memory(target),
                    stored < 0 ? -1 : read.get(stored).offset(),
                    read.get(highest).offset() + 1,
                    copies);
        }

        LineSearch.Found line() {
            return LineSearch.find(source, committed, target, stored);
        }
    }

    @Test
    void lineIsExactlyWhereMirrorMakerStoppedHoweverItCrashed() {
        for (int seed = 0; seed < 3_000; seed++) {
            Estate estate = Estate.of(new Random(seed), 0, true);

            assertThat(estate.line())
                    .as("seed %d", seed)
                    .isEqualTo(new LineSearch.Found(estate.copiedUpTo(), estate.copies(), true));
        }
    }

    @Test
    void recordsThatLookAlikeAreNeverSkippedWithoutACopyEach() {
        for (int seed = 0; seed < 3_000; seed++) {
            Estate estate = Estate.of(new Random(seed), 2, false);
            LineSearch.Found line = estate.line();

            assertThat(follows(estate.source().stream(0, line.sourceEnd()), estate.target().stream(0, estate.copies())))
                    .as("seed %d", seed)
                    .isTrue();
        }
    }

    @Test
    void allThatIsUnreadLiesAheadInBothDirectionsAndExactMeansNothingElse() {
        for (int seed = 0; seed < 1_000; seed++) {
            Random random = new Random(seed);
            Estate estate = Estate.of(random, 0, seed % 2 == 0);
            Memory source = estate.committed().upTo(estate.copiedUpTo());
            Memory target = estate.target().upTo(estate.copies());
            Alignment there = new Alignment(true);
            for (long offset : random.longs(5, 0, source.end()).toArray()) {
                Alignment.Position position = there.translate(source, target, offset);
                List<Long> ahead = contents(target.stream(position.offset(), target.end()));

                assertThat(follows(source.stream(offset, source.end()), target.stream(position.offset(), target.end())))
                        .as("seed %d", seed)
                        .isTrue();
                assertThat(position.proof() == Alignment.Proof.EXACT)
                        .isEqualTo(ahead.equals(contents(source.stream(offset, source.end()))));
                assertThat(seed % 2 == 0 || position.proof() == Alignment.Proof.EXACT)
                        .isTrue();
            }
            long onTarget = random.nextInt(estate.copies());
            long back = new Alignment(false).translate(target, source, onTarget).offset();

            assertThat(contents(source.stream(0, back)))
                    .as("seed %d", seed)
                    .noneMatch(contents(target.stream(onTarget, target.end()))::contains);
        }
    }

    @Test
    void recordThatTheTargetLacksIsNoticed() {
        List<Fingerprint> records = LongStream.range(0, 10)
                .mapToObj(offset -> new Fingerprint(offset, offset, offset, false))
                .toList();
        Alignment alignment = new Alignment(true);
        Memory target = new Memory(records.subList(4, 10), 4, 10);

        assertThat(alignment.translate(new Memory(records), target, 2))
                .isEqualTo(new Alignment.Position(4, Alignment.Proof.LACKING));
        assertThat(alignment.translate(new Memory(records), target, 4))
                .isEqualTo(new Alignment.Position(4, Alignment.Proof.EXACT));
    }

    @Test
    void ownRecordIsFoundAmongRepeatsWhateverTheSourceHasLostSince() {
        for (int seed = 0; seed < 3_000; seed++) {
            Random random = new Random(seed);
            boolean compacted = seed % 3 == 0;
            Estate estate = Estate.of(random, 0, seed % 3 == 1);
            List<Fingerprint> copies = estate.target().records().subList(0, estate.copies());
            int beginning = seed % 3 == 2 ? random.nextInt(40) : 0;
            Memory source = new Memory(
                    estate.source().stream(beginning, 80)
                            .filter(record -> !compacted || record.offset() > 40 || random.nextBoolean())
                            .toList(),
                    beginning,
                    80);
            // It can be told only where no original is gone.
            int own = IntStream.range(1, copies.size())
                    .filter(at -> (!compacted && beginning == 0)
                            || (copies.get(at - 1).content() > 40
                                    && copies.get(at).content()
                                            == copies.get(at - 1).content() + 1))
                    .filter(at -> random.nextInt(20) == 0)
                    .findFirst()
                    .orElse(copies.size());
            Memory target = new Memory(IntStream.range(0, copies.size())
                    .mapToObj(at -> at == own ? new Fingerprint(at, -1, 20, false) : copies.get(at))
                    .toList());
            OwnRecords records = new OwnRecords();

            records.search(source, compacted, target, 0, random.nextInt(copies.size()));
            records.search(source, compacted, target, 0, target.end());

            assertThat(records.clearedFrom(0)).as("seed %d", seed).isEqualTo(own);
        }
    }

    private static List<Long> contents(Stream<Fingerprint> records) {
        return records.map(Fingerprint::content).toList();
    }

    private static boolean follows(Stream<Fingerprint> wanted, Stream<Fingerprint> among) {
        Iterator<Fingerprint> copies = among.iterator();
        return wanted.allMatch(original -> {
            while (copies.hasNext()) {
                if (copies.next().isCopyOf(original)) {
                    return true;
                }
            }
            return false;
        });
    }
}
