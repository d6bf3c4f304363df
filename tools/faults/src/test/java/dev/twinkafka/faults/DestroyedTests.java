package dev.twinkafka.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DestroyedTests {

    private final Destroyed tenToTwenty = new Destroyed(new int[] {10}, new int[] {20});

    @Test
    void excusesTheEndOfTheRange() {
        assertThat(leftOf(17, 18, 19)).isEmpty();
    }

    @Test
    void excusesNothingThatARouteHasReadPast() {
        assertThat(leftOf(12, 13, 19)).containsExactly(12, 13);
    }

    @Test
    void excusesNothingOutsideTheRange() {
        assertThat(leftOf(IntStream.range(8, 22).toArray())).containsExactly(8, 9, 20, 21);
    }

    @Test
    void partitionThatWasNeverWrittenHasNothingToExcuse() {
        assertThat(new Destroyed(new int[] {0}, new int[] {0}).excuse(0, new BitSet()))
                .isZero();
    }

    private int[] leftOf(int... numbers) {
        BitSet missing = new BitSet();
        IntStream.of(numbers).forEach(missing::set);
        tenToTwenty.excuse(0, missing);
        return missing.stream().toArray();
    }
}
