package dev.twinkafka.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RatioTests {

    /** The ranks are those of the exact binomial distribution. */
    @ParameterizedTest
    @CsvSource({"1,1", "5,1", "7,1", "8,2", "10,2", "11,3", "13,4", "20,6", "21,7", "100,42"})
    void intervalLeavesOutAsManyRoundsAsItsConfidenceAllows(int rounds, int rank) {
        assertThat(Ratio.of(IntStream.rangeClosed(1, rounds)
                        .map(each -> rounds + 1 - each)
                        .asDoubleStream()))
                .isEqualTo(new Ratio((rounds + 1) / 2.0, rank, rounds + 1 - rank, rounds));
    }

    @ParameterizedTest
    @CsvSource({
        "true,1,met",
        "true,2,**not shown**",
        "true,5,**not shown**",
        "true,6,**missed**",
        "false,5,met",
        "false,4,**not shown**",
        "false,1,**not shown**",
        "false,0.5,**missed**"
    })
    void targetIsMetOrMissedOnlyByTheWholeInterval(boolean atLeast, double bound, String verdict) {
        assertThat(Ratio.of(DoubleStream.of(1, 2, 3, 4, 5)).verdict(atLeast, bound))
                .isEqualTo(verdict);
    }

    @Test
    void fourRoundsDecideNothing() {
        assertThat(Ratio.of(DoubleStream.of(9, 9, 9, 9)).verdict(true, 1)).isEqualTo("too few rounds");
    }

    @Test
    void roundIsComparedWithItsOwnPartner() {
        assertThat(Ratio.of(List.of(20.0, 200.0), List.of(10.0, 100.0, 1.0))).isEqualTo(new Ratio(2, 2, 2, 2));
    }
}
