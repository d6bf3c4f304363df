package dev.twinkafka.internal.operations.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.bridge.Rig;
import dev.twinkafka.internal.support.Digest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LastValuesTests {

    private record Written(long key, long offset, Long value) {}

    /** A source and a target that are compacted at random, with replays out of order, against a plain map of each. */
    @Test
    void findsExactlyTheKeysThatEndDifferentlyHoweverManySlicesItTakes() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            List<Written> source = LongStream.range(0, 6_000)
                    .mapToObj(offset -> new Written(
                            Digest.of(Rig.bytes("k" + random.nextInt(3_000))),
                            offset,
                            random.nextInt(8) == 0 ? null : offset))
                    .toList();
            List<Written> target = new ArrayList<>(
                    source.stream().filter(record -> random.nextInt(100) > 0).toList());
            random.ints(30, 0, source.size()).mapToObj(source::get).forEach(target::add);
            Map<Long, Long> onSource = lastValues(source);
            Map<Long, Long> onTarget = lastValues(target);
            Discrepancies found = new Discrepancies("t");

            int passes = compare(LastValues.Slice.ALL, source, target, found);

            Comparison result = found.result("t");
            assertThat(passes).isGreaterThan(3);
            assertThat(result.missing() + result.differing())
                    .as("seed %d", seed)
                    .isEqualTo(onSource.keySet().stream()
                            .filter(key -> !Objects.equals(onSource.get(key), onTarget.get(key)))
                            .count());
        }
    }

    @Test
    void keyThatTheSourceHasForgottenDiffersUnlessItExpired() {
        LastValues values = new LastValues(LastValues.Slice.ALL, 1 << 20);
        Discrepancies found = new Discrepancies("t");

        values.onTarget(1, 5, 0, false, 10, 20);
        values.onTarget(2, 15, 0, false, 10, 20);
        values.onTarget(3, 25, 0, false, 10, 20);
        values.report(0, found);

        assertThat(found.result("t").examples())
                .containsExactly("t-0@15 has a key that the source has deleted and the target still holds");
    }

    private static int compare(
            LastValues.Slice slice, List<Written> source, List<Written> target, Discrepancies found) {
        LastValues values = new LastValues(slice, 30_000);
        source.forEach(record -> values.onSource(
                record.key(),
                record.offset(),
                Objects.hashCode(record.value()) + (record.value() == null ? 0 : 1),
                record.value() == null,
                false));
        target.forEach(record -> values.onTarget(
                record.key(),
                record.offset(),
                Objects.hashCode(record.value()) + (record.value() == null ? 0 : 1),
                record.value() == null,
                0,
                source.size()));
        if (values.overflowed()) {
            return slice.halves().stream()
                    .mapToInt(half -> compare(half, source, target, found))
                    .sum();
        }
        values.report(0, found);
        return 1;
    }

    private static Map<Long, Long> lastValues(List<Written> log) {
        Map<Long, Long> values = new HashMap<>();
        log.forEach(record -> values.put(record.key(), record.value()));
        return values;
    }
}
