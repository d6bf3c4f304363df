package dev.twinkafka.internal.sync.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PositionWalkTests {

    @Test
    void neverSkipsWhateverCrashesAndFrozenInstancesLeaveInTheLog() {
        for (int seed = 0; seed < 2_000; seed++) {
            Random random = new Random(seed);
            List<Integer> log = new ArrayList<>();
            for (int next = 0; next < 60; next++) {
                log.add(next);
                if (random.nextInt(15) == 0) {
                    next = Math.max(-1, next - random.nextInt(8));
                } else if (random.nextInt(15) == 0) {
                    int stale = random.nextInt(next + 1);
                    IntStream.range(stale, Math.min(next, stale + random.nextInt(10)))
                            .forEach(log::add);
                }
            }
            int committed = random.nextInt(62);

            int position = walk(log, committed, random.nextBoolean());

            assertThat(log.subList(position, log.size()).stream()
                            .filter(offset -> offset >= committed)
                            .distinct())
                    .as("seed %d", seed)
                    .containsExactlyElementsOf(
                            IntStream.range(committed, 60).boxed().toList());
        }
    }

    @Test
    void rereadsNothingThatWasReadWhereOneOwnerAtATimeWrote() {
        for (int seed = 0; seed < 2_000; seed++) {
            Random random = new Random(seed);
            Set<Integer> filtered = random.ints(10, 0, 60).boxed().collect(Collectors.toSet());
            List<Integer> log = new ArrayList<>();
            for (int next = 0, settled = 0; next < 60; next++) {
                log.add(next);
                settled = random.nextInt(5) == 0 ? next : settled;
                next = random.nextInt(12) == 0 ? settled - 1 : next;
            }
            log.removeAll(filtered);
            int committed = random.nextInt(62);

            int position = walk(log, committed, true);

            assertThat(log.subList(position, log.size()).stream().distinct())
                    .as("seed %d", seed)
                    .containsExactlyElementsOf(IntStream.range(committed, 60)
                            .boxed()
                            .filter(offset -> !filtered.contains(offset))
                            .toList());
        }
    }

    private static int walk(List<Integer> log, int committed, boolean looksAhead) {
        PositionWalk walk =
                new PositionWalk(0, looksAhead ? PositionWalk.LookAhead.THROUGH_REPEATS : PositionWalk.LookAhead.NONE);
        for (int i = 0; i < log.size() && walk.wantsMore(); i++) {
            walk.see(i, log.get(i), log.get(i) < committed);
        }
        walk.reachEnd(log.size());
        return (int) walk.position();
    }
}
