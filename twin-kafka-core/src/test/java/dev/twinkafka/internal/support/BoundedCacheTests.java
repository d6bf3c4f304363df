package dev.twinkafka.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundedCacheTests {

    @Test
    void holdsTheNewestEntriesThatFitAndAlwaysTheLast() {
        Random random = new Random(1);
        BoundedCache<Integer, Integer> cache = new BoundedCache<>(100, Duration.ofHours(1), (key, weight) -> weight);
        for (int round = 0; round < 5_000; round++) {
            int key = random.nextInt(30);
            int weight = 1 + random.nextInt(random.nextInt(20) == 0 ? 500 : 20);

            cache.put(key, weight);

            assertThat(cache.getIfPresent(key)).isEqualTo(weight);
            assertThat(IntStream.range(0, 30)
                            .mapToObj(cache::getIfPresent)
                            .filter(Objects::nonNull)
                            .mapToInt(held -> Math.min(held, 51))
                            .sum())
                    .isLessThanOrEqualTo(100);
        }
    }

    @Test
    void loadsAgainOnlyOnceAnEntryHasExpiredOrWasPushedOut() {
        AtomicInteger loads = new AtomicInteger();
        BoundedCache<String, Integer> lasting = new BoundedCache<>(2);
        BoundedCache<String, Integer> expiring = new BoundedCache<>(2, Duration.ZERO);

        assertThat(Stream.of("a", "b", "a", "c", "b", "a").map(key -> lasting.get(key, loads::incrementAndGet)))
                .containsExactly(1, 2, 1, 3, 2, 4);
        assertThat(Stream.of("a", "a").map(key -> expiring.get(key, loads::incrementAndGet)))
                .containsExactly(5, 6);
    }
}
