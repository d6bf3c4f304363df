package dev.twinkafka.internal.path.forward;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PaceTests {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final Pace pace = new Pace(0, 0);
    private long now;
    private long copied;

    private void pass(int seconds, long perSecond, boolean behind) {
        for (int second = 0; second < seconds; second++) {
            now += SECOND;
            copied += perSecond;
            pace.look(now, copied, behind);
        }
    }

    @Test
    void workerThatKeepsUpOrIsSlowForOtherReasonsStaysOnRecords() {
        pass(5, 100_000, false);
        assertThat(pace.calm()).isTrue();
        pass(5, 4_000, true);
        assertThat(pace.calm()).isTrue();
    }

    @Test
    void workerThatHasCaughtUpStaysOnBatchesUntilItHasBeenQuietForTenSeconds() {
        pass(1, 5_000, true);
        assertThat(pace.pressed()).isTrue();
        pass(60, 5_000, false);
        pass(9, 0, false);
        assertThat(List.of(pace.pressed(), pace.calm())).containsExactly(false, false);
        pass(1, 0, false);
        assertThat(pace.calm()).isTrue();
    }
}
