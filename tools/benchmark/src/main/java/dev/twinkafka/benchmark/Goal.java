package dev.twinkafka.benchmark;

import static dev.twinkafka.benchmark.Contender.BARE_LOOP;
import static dev.twinkafka.benchmark.Contender.MM2_DEFAULT;
import static dev.twinkafka.benchmark.Contender.MM2_EXACTLY_ONCE;
import static dev.twinkafka.benchmark.Contender.MM2_TUNED;
import static dev.twinkafka.benchmark.Contender.TWIN;
import static dev.twinkafka.benchmark.Contender.TWIN_EXACTLY_ONCE;
import static dev.twinkafka.benchmark.Contender.TWIN_LISTENER;
import static dev.twinkafka.benchmark.Contender.TWIN_TRANSLATE;
import static dev.twinkafka.benchmark.Scenario.DISTANT;
import static dev.twinkafka.benchmark.Scenario.PLAIN;

import dev.twinkafka.benchmark.Results.Entrant;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A target for one of our figures: as a ratio to another, or by itself where there is nothing to compare with. */
record Goal(
        String label, Metric metric, Entrant ours, @Nullable Entrant other, boolean atLeast, double bound) {

    static final List<Goal> ALL = List.of(
            faster("Batches: 1 KiB records, to tuned MirrorMaker 2", PLAIN, Contender.TWIN_BATCHES, MM2_TUNED, 3),
            new Goal(
                    "Batches: CPU for each record, to tuned MirrorMaker 2",
                    Metric.CPU,
                    new Entrant(PLAIN, Contender.TWIN_BATCHES),
                    new Entrant(PLAIN, MM2_TUNED),
                    false,
                    0.2),
            new Goal(
                    "Batches: peak memory, to tuned MirrorMaker 2",
                    Metric.MEMORY,
                    new Entrant(PLAIN, Contender.TWIN_BATCHES),
                    new Entrant(PLAIN, MM2_TUNED),
                    false,
                    0.5),
            faster(
                    "Batches: 16 KiB each, to tuned MirrorMaker 2",
                    Scenario.SMALL_BATCHES,
                    Contender.TWIN_BATCHES,
                    MM2_TUNED,
                    1.8),
            faster("Batches: 40 ms round trip, to tuned MirrorMaker 2", DISTANT, Contender.TWIN_BATCHES, MM2_TUNED, 2),
            faster(
                    "Batches: three replicas, to tuned MirrorMaker 2",
                    Scenario.REPLICATED,
                    Contender.TWIN_BATCHES,
                    MM2_TUNED,
                    1),
            faster(
                    "Batches: one record each, to the default path",
                    Scenario.SINGLE_RECORDS,
                    Contender.TWIN_BATCHES,
                    TWIN,
                    0.9),
            faster("1 KiB records, to tuned MirrorMaker 2", PLAIN, TWIN, MM2_TUNED, 1.15),
            faster("1 KiB records, to the bare loop", PLAIN, TWIN, BARE_LOOP, 0.95),
            new Goal(
                    "Old records over 40 ms, to fresh ones",
                    Metric.RATE,
                    new Entrant(Scenario.DISTANT_OLD, TWIN),
                    new Entrant(DISTANT, TWIN),
                    true,
                    0.8),
            faster("100 B records, to tuned MirrorMaker 2", Scenario.SMALL, TWIN, MM2_TUNED, 1.4),
            faster("40 ms round trip, to tuned MirrorMaker 2", DISTANT, TWIN, MM2_TUNED, 1.15),
            faster("40 ms round trip, to MirrorMaker 2's defaults", DISTANT, TWIN, MM2_DEFAULT, 50),
            faster("Exactly once, to MirrorMaker 2's", PLAIN, TWIN_EXACTLY_ONCE, MM2_EXACTLY_ONCE, 1.5),
            faster("Exactly once, to tuned MirrorMaker 2", PLAIN, TWIN_EXACTLY_ONCE, MM2_TUNED, 0.85),
            faster("`@BridgeListener`, to tuned MirrorMaker 2", PLAIN, TWIN_LISTENER, MM2_TUNED, 0.8),
            faster("`schema.translate`, to tuned MirrorMaker 2", PLAIN, TWIN_TRANSLATE, MM2_TUNED, 0.85),
            lower("Latency p50, to MirrorMaker 2's defaults", Metric.P50, Scenario.LATENCY, MM2_DEFAULT, 1),
            lower("Latency p99, to MirrorMaker 2's defaults", Metric.P99, Scenario.LATENCY, MM2_DEFAULT, 1),
            lower("CPU for each record, to tuned MirrorMaker 2", Metric.CPU, PLAIN, MM2_TUNED, 0.75),
            lower("Peak memory, to tuned MirrorMaker 2", Metric.MEMORY, PLAIN, MM2_TUNED, 0.7),
            lower("Start to first record, to MirrorMaker 2's defaults", Metric.START, PLAIN, MM2_DEFAULT, 0.7),
            lower("Start to first record, to tuned MirrorMaker 2", Metric.START, PLAIN, MM2_TUNED, 0.6),
            new Goal(
                    "Peak memory with ten times the backlog",
                    Metric.MEMORY,
                    new Entrant(PLAIN, TWIN),
                    new Entrant(Scenario.SHORT_BACKLOG, TWIN),
                    false,
                    1.2),
            new Goal(
                    "Throughput with 1,000 partitions, to 100",
                    Metric.RATE,
                    new Entrant(Scenario.PARTITIONS_1000, TWIN),
                    new Entrant(Scenario.PARTITIONS_100, TWIN),
                    true,
                    0.85),
            new Goal(
                    "50 idle routes, % of one core",
                    Metric.IDLE_CPU, new Entrant(Scenario.IDLE, TWIN), null, false, 3));

    private static Goal faster(String label, Scenario scenario, Contender ours, Contender other, double bound) {
        return new Goal(label, Metric.RATE, new Entrant(scenario, ours), new Entrant(scenario, other), true, bound);
    }

    private static Goal lower(String label, Metric metric, Scenario scenario, Contender other, double bound) {
        return new Goal(label, metric, new Entrant(scenario, TWIN), new Entrant(scenario, other), false, bound);
    }

    String row(Results results) {
        List<Double> own = results.runsOf(ours, metric);
        List<Double> others = other == null ? Collections.nCopies(own.size(), 1.0) : results.runsOf(other, metric);
        String outcome = "| not measured";
        if (!own.isEmpty() && !others.isEmpty()) {
            Ratio ratio = Ratio.of(own, others);
            outcome = ratio + " | " + ratio.verdict(atLeast, bound);
        }
        return "| " + label + " | " + (atLeast ? "at least " : "at most ")
                + BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString() + " | " + outcome + " |";
    }
}
