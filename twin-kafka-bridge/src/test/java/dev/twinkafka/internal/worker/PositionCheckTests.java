package dev.twinkafka.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.cluster.admin.LogPosition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PositionCheckTests {

    @ParameterizedTest
    @CsvSource({
        "100,3,100,3,VALID",
        "100,,110,3,VALID",
        "100,3,110,,VALID",
        "100,2,110,3,TO_VALIDATE",
        "100,2,95,3,TO_VALIDATE",
        "100,,95,3,LOST",
        "100,3,95,3,LOST",
        "100,4,110,3,LOST"
    })
    void positionIsTrustedOnlyInItsOwnLog(
            long offset, Integer epoch, long end, Integer leader, PositionCheck.Verdict verdict) {
        assertThat(PositionCheck.of(new LogPosition(offset, epoch), new LogPosition(end, leader)))
                .isEqualTo(verdict);
    }
}
