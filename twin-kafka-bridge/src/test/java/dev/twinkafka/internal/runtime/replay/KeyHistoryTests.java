package dev.twinkafka.internal.runtime.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyHistoryTests {

    /** Live records land at random, also between a replay's look and its write, and between a repair's. */
    @Test
    void keysLatestRecordEndsUpLastWhateverRacesWithAReplay() {
        record Copy(long offset, boolean replayed) {}
        for (int seed = 0; seed < 2_000; seed++) {
            Random random = new Random(seed);
            List<Copy> log = new ArrayList<>(List.of(new Copy(0, false)));
            KeyHistory history = new KeyHistory(Set.of(1L));
            AtomicInteger scanned = new AtomicInteger();
            AtomicInteger next = new AtomicInteger(10);
            Runnable live = () -> IntStream.range(0, random.nextInt(5) / 2)
                    .forEach(i -> log.add(new Copy(next.getAndIncrement(), false)));
            Runnable scan = () -> IntStream.range(scanned.getAndSet(log.size()), log.size())
                    .forEach(at -> history.onTarget(
                            1,
                            new KeyHistory.Version(0, log.get(at).offset(), 0),
                            at,
                            log.get(at).replayed()));
            KeyHistory.Version letter = new KeyHistory.Version(0, 5, 0);

            live.run();
            scan.run();
            boolean heldBack = history.supersedes(1, letter);
            assertThat(heldBack).isEqualTo(next.get() > 10);
            if (!heldBack) {
                history.replaying(1, letter);
                live.run();
                log.add(new Copy(5, true));
            }
            for (scan.run(); !history.overwritten().isEmpty(); scan.run()) {
                Copy latest =
                        log.get(history.overwritten().keySet().iterator().next().intValue());
                live.run();
                log.add(latest);
                history.writtenAgain(1);
            }

            assertThat(log.get(log.size() - 1).offset())
                    .as("seed %d", seed)
                    .isEqualTo(next.get() > 10 ? next.get() - 1 : 5);
        }
    }
}
