package dev.twinkafka.internal.path.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.log.OffsetRanges.Range;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CopyRunsTests {

    @Test
    void noRunEverCoversAnotherWritersRecord() {
        long covered = 0;
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            boolean transactions = random.nextBoolean();
            CopyRuns runs = new CopyRuns();
            Set<Long> foreign = new HashSet<>();
            boolean open = false;
            for (long offset = 0; offset < 3_000; offset++) {
                if (random.nextInt(400) == 0) {
                    foreign.add(offset);
                } else if (transactions && open && random.nextInt(20) == 0) {
                    runs.transactionCommitted();
                    open = false;
                } else if (random.nextInt(900) == 0) {
                    runs.beginAt(runs.all());
                } else {
                    runs.written(offset);
                    open = true;
                }
            }

            assertThat(runs.all())
                    .as("seed %d", seed)
                    .hasSizeLessThanOrEqualTo(8)
                    .noneMatch(run -> foreign.stream().anyMatch(offset -> offset >= run.from() && offset < run.to()));
            covered += runs.all().stream().mapToLong(Range::length).sum();
        }
        assertThat(covered).isGreaterThan(300 * 2_000);
    }
}
