package dev.twinkafka.benchmark;

import java.util.Arrays;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Compares two rates that take turns, so that the machine's moods fall on both alike. */
final class Pairs {

    private Pairs() {}

    /** The first quarter of the pairs only warms the JVM up. */
    static Ratio ratio(DoubleSupplier ours, DoubleSupplier other, int pairs) {
        double[] ratios = IntStream.range(0, pairs)
                .mapToDouble(pair -> pair % 2 == 0
                        ? ours.getAsDouble() / other.getAsDouble()
                        : 1 / (other.getAsDouble() / ours.getAsDouble()))
                .toArray();
        return Ratio.of(Arrays.stream(ratios, pairs / 4, pairs));
    }
}
