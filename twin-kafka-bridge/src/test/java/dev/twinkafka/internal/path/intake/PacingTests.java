package dev.twinkafka.internal.path.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.support.LogThrottle;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacingTests {

    @Test
    void anHourOfTroubleIsLoggedAHandfulOfTimes() {
        LogThrottle spacing = new LogThrottle();
        assertThat(LongStream.range(0, 3600).filter(second -> spacing.due(TimeUnit.SECONDS.toNanos(second))))
                .containsExactly(0L, 60L, 180L, 420L, 900L, 1860L);
    }

    @ParameterizedTest
    @CsvSource({"1, 500, 100, 5", "10, 500, 100, 5", "14, 1000, 200, 10", "50, 5000, 1000, 15", "5000, 5000, 1000, 15"})
    void idleWaitsGrowWithTheRoutesUpToALimit(int routes, int fetchMs, long backoffMs, int lookSeconds) {
        IdleIntervals limits = IdleIntervals.forRoutes(routes);
        assertThat(SourceConsumer.idleWaits(limits, Map.of()))
                .isEqualTo(Map.of("fetch.max.wait.ms", fetchMs, "retry.backoff.ms", backoffMs));
        assertThat(limits.look()).isEqualTo(Duration.ofSeconds(lookSeconds));
    }

    @Test
    void aStretchedFetchEndsBeforeItsRequestTimesOut() {
        assertThat(SourceConsumer.idleWaits(IdleIntervals.forRoutes(50), Map.of("request.timeout.ms", "2000")))
                .containsEntry("fetch.max.wait.ms", 1000);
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
