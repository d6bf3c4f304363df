package dev.twinkafka.benchmark;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The times of some cases that have taken turns. The first case is the one that the others are held against.
 *
 * @param seconds by round, and then by case
 */
record Turns(double[][] seconds) {

    static final String HEADING = "| Growth | Target | Measured | The two medians, ms |\n|---|---|---|---|\n";

    /** The order is reversed in every other round. */
    static Turns take(int warmUps, int rounds, List<DoubleSupplier> cases) {
        double[][] seconds = new double[warmUps + rounds][cases.size()];
        for (int round = 0; round < seconds.length; round++) {
            for (int turn = 0; turn < cases.size(); turn++) {
                int which = round % 2 == 0 ? turn : cases.size() - 1 - turn;
                seconds[round][which] = cases.get(which).getAsDouble();
            }
            System.out.println((round < warmUps ? "Warm-up" : "Round") + ", ms: "
                    + DoubleStream.of(seconds[round])
                            .mapToObj(each -> Math.round(1_000 * each))
                            .toList());
        }
        return new Turns(Arrays.copyOfRange(seconds, warmUps, seconds.length));
    }

    String row(int which, String figure, String target) {
        return String.format(
                Locale.ROOT,
                "| %s | %s | %s | %,.0f and %,.0f |%n",
                figure,
                target,
                over(round -> round[which] / round[0]),
                1_000 * over(round -> round[which]).median(),
                1_000 * over(round -> round[0]).median());
    }

    private Ratio over(ToDoubleFunction<double[]> ofRound) {
        return Ratio.of(Stream.of(seconds).mapToDouble(ofRound));
    }
}
