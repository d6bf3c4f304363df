package dev.twinkafka.internal.switchover.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Runs the protocol's own classes through seeded schedules. {@code -Dsimulation.first} and {@code -Dsimulation.seeds} choose others, and {@code -Dsimulation.trace=true} prints what happens. */
class SimulationTests {

    static final int SEEDS = 10_000;

    @Test
    void everyPromiseIsKeptAtEveryStep() {
        long first = Long.getLong("simulation.first", 0);
        int seeds = Integer.getInteger("simulation.seeds", SEEDS);

        Map<String, Integer> counts = LongStream.range(first, first + seeds)
                .parallel()
                .mapToObj(SimulationTests::run)
                .flatMap(each -> each.entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Integer::sum, TreeMap::new));

        System.out.println(seeds + " seeds: " + counts);
        assertThat(List.of(
                        "planned moves",
                        "names that moved as one",
                        "forced moves",
                        "instances called off",
                        "crashes",
                        "freezes",
                        "cut links",
                        "second commands",
                        "deletions"))
                .allSatisfy(what ->
                        assertThat(counts.getOrDefault(what, 0)).as(what).isGreaterThanOrEqualTo(seeds / 20));
    }

    private static Map<String, Integer> run(long seed) {
        return new World(seed).run();
    }
}
