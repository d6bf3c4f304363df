package dev.twinkafka.benchmark;

import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The median of the rounds' ratios. The true median is below {@code low}, or above {@code high}, once in twenty runs. */
record Ratio(double median, double low, double high, int rounds) {

    /** With fewer, even the lowest and the highest round do not make such an interval. */
    private static final int ENOUGH_ROUNDS = 5;

    /** The normal distribution's 95th percentile. */
    private static final double DEVIATIONS = 1.645;

    static Ratio of(DoubleStream rounds) {
        double[] sorted = rounds.sorted().toArray();
        int count = sorted.length;
        // The rank of the true median is binomial, with a deviation of half the root of the count.
        int outside = Math.max(0, (int) ((count - 1 - DEVIATIONS * Math.sqrt(count)) / 2));
        return new Ratio(
                (sorted[count / 2] + sorted[(count - 1) / 2]) / 2, sorted[outside], sorted[count - 1 - outside], count);
    }

    /** Of the rounds that both have. */
    static Ratio of(List<Double> ours, List<Double> other) {
        return of(IntStream.range(0, Math.min(ours.size(), other.size()))
                .mapToDouble(round -> ours.get(round) / other.get(round)));
    }

    String verdict(boolean atLeast, double bound) {
        if (rounds < ENOUGH_ROUNDS) {
            return "too few rounds";
        }
        if (atLeast ? low >= bound : high <= bound) {
            return "met";
        }
        return (atLeast ? high < bound : low > bound) ? "**missed**" : "**not shown**";
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.3f (%.3f to %.3f) in %d rounds", median, low, high, rounds);
    }
}
