package dev.twinkafka.benchmark;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Compares two rates that take turns, so that the machine's moods fall on both alike. */
final class Pairs {

    private Pairs() {}

    /** The median of the pairs' ratios, with its 95% confidence interval. The first pairs only warm the JVM up. */
    static String ratio(DoubleSupplier ours, DoubleSupplier other, int pairs, int warmUps) {
        double[] ratios = IntStream.range(0, pairs)
                .mapToDouble(pair -> pair % 2 == 0
                        ? ours.getAsDouble() / other.getAsDouble()
                        : 1 / (other.getAsDouble() / ours.getAsDouble()))
                .toArray();
        double[] counted = Arrays.stream(ratios, warmUps, pairs).sorted().toArray();
        // The rank of the true median is binomial, with a deviation of half the root of the count.
        int low = Math.max(0, (int) (counted.length / 2.0 - Math.sqrt(counted.length)));
        return String.format(
                Locale.ROOT,
                "%.3f (%.3f to %.3f)",
                counted[counted.length / 2],
                counted[low],
                counted[counted.length - 1 - low]);
    }
}
