package dev.twinkafka.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PacingTests {

    @Test
    void anHourOfTroubleIsLoggedAHandfulOfTimes() {
        LogSpacing spacing = new LogSpacing();
        assertThat(LongStream.range(0, 3600).filter(second -> spacing.due(TimeUnit.SECONDS.toNanos(second))))
                .containsExactly(0L, 60L, 180L, 420L, 900L, 1860L);
    }

    @Test
    void throttleLetsThroughItsRate() {
        Throttle throttle = new Throttle(10_000);
        long start = System.nanoTime();
        long bytes = 0;
        for (long now = start; now - start < TimeUnit.SECONDS.toNanos(10); now += TimeUnit.MILLISECONDS.toNanos(50)) {
            while (!throttle.exhausted(now)) {
                throttle.spend(30, now);
                bytes += 30;
            }
        }
        assertThat(bytes).isBetween(99_000L, 102_100L);
    }
}
