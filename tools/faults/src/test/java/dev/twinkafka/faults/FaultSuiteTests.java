package dev.twinkafka.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.twinkafka.faults.lab.Brokers;
import dev.twinkafka.faults.lab.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The short run, and the proof that it can fail. Logs stay in {@code target/faults}. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It needs POSIX signals")
@Tag("slow")
class FaultSuiteTests {

    private static final long SEED = 1;

    private static final int RATE = 2_000;

    private static Lab lab;

    @BeforeAll
    static void startClusters() throws IOException {
        lab = Lab.start(Path.of("target", "faults"), false);
    }

    @AfterAll
    static void stopClusters() {
        lab.close();
    }

    @Test
    void everyWayOfCopyingSurvivesEveryFault() {
        try (Trial trial = new Trial(lab, "storm", new Workload(SEED, RATE, true, "classic", "batches", List.of()))) {
            new Storm(trial, 1, 1).run(SEED);
            Verdict verdict = trial.finish();
            assertThat(verdict.passed()).as("%s", verdict).isTrue();
            assertThat(trial.ledger(Kind.BATCHES).forwarded()).isPositive();
            assertThat(Lights.rewritten(trial.fleet().logs())).isPositive();
        }
    }

    @Test
    void catchesABridgeThatCommitsBeforeTheAcknowledgement() {
        assumeTrue(Sampling.picks(0));
        Verdict verdict = expose(List.of(Sabotage.EARLY_COMMIT), Fault.KILL_BRIDGE_WITH_WRITES_LOST, 1, trial -> true);
        assertThat(verdict.of(Kind.AT_LEAST_ONCE).lost()).isPositive();
        assertThat(verdict.passed()).isFalse();
    }

    @Test
    void catchesABridgeThatDoesNotFenceAndLosesDeadLetters() {
        assumeTrue(Sampling.picks(1));
        Verdict verdict = expose(
                List.of(Sabotage.NO_FENCING, Sabotage.LOST_LETTERS),
                Fault.FREEZE_BRIDGE_PAST_TAKEOVER,
                2,
                trial -> trial.counts().get(Kind.EXACTLY_ONCE).repeated() > 0);
        assertThat(verdict.of(Kind.EXACTLY_ONCE).repeated()).isPositive();
        assertThat(verdict.of(Kind.TRANSFORMED).lost()).isPositive();
        assertThat(verdict.passed()).isFalse();
    }

    @Test
    void catchesAGroupThatRunsAheadAFalseLagOfZeroAndRecordsThatComeBackOrComeAgain() {
        Workload workload = Workload.of(
                        SEED,
                        RATE,
                        Sabotage.GROUP_RUNS_AHEAD,
                        Sabotage.ALWAYS_CAUGHT_UP,
                        Sabotage.NO_RUNS,
                        Sabotage.ECHO)
                .unmixed();
        try (Trial trial = new Trial(lab, "blind", workload)) {
            trial.fleet().launch(null);
            trial.fleet().awaitReady();

            trial.operator()
                    .order(
                            Kind.EXACTLY_ONCE,
                            orders -> orders.throttle("1KB"),
                            Duration.ZERO,
                            orders -> orders.throttle("2KB"));

            // Each defect shows in its own time.
            Map.<String, BooleanSupplier>of(
                            "a false lag", () -> !trial.lights().falseGreens().isEmpty(),
                            "a skip", () -> !trial.group().skips().isEmpty(),
                            "a record that came back", () -> trial.origin().repeated() > 0,
                            "a needless repeat",
                                    () -> !trial.commits().needlessRepeats().isEmpty())
                    .forEach((what, found) -> assertThat(Time.within(Trial.PATIENCE, found))
                            .as(what)
                            .isTrue());
        }
    }

    /** Otherwise a batch that is retried after the restart is stored twice, and the run proves nothing. */
    @Test
    void theSourceRemembersTheWriterOfOldRecordsAfterARestart() {
        Brokers source = lab.source().brokers();
        List<TopicPartition> partitions = source.createTopic("remembered", Samples.PARTITIONS);
        Samples samples = new Samples(SEED, System.currentTimeMillis());
        try (Traffic traffic = new Traffic(source.direct(), "remembered", samples, RATE)) {
            assertThat(Time.within(
                            Trial.PATIENCE,
                            () -> IntStream.of(traffic.written()).allMatch(count -> count > 0)))
                    .isTrue();
            traffic.finish();
        }

        source.stop(0);
        source.launch().awaitReady();
        source.ends(partitions);

        assertThat(Time.result(source.admin().describeProducers(partitions).all()))
                .hasSize(Samples.PARTITIONS)
                .allSatisfy((partition, state) ->
                        assertThat(state.activeProducers()).as("%s", partition).hasSize(1));
    }

    /** Repeats the fault until it has done harm: an instance frozen between two transactions may do none. */
    private static Verdict expose(List<Sabotage> sabotage, Fault fault, int instances, Predicate<Trial> harmed) {
        try (Trial trial = new Trial(
                lab,
                sabotage.get(0).name().toLowerCase(Locale.ROOT).replace('_', '-'),
                Workload.of(SEED, RATE, sabotage.toArray(Sabotage[]::new)).unmixed())) {
            for (int i = 0; i < instances; i++) {
                trial.fleet().launch("instance-" + i);
            }
            Random random = new Random(SEED);
            int strikes = 0;
            do {
                assertThat(trial.awaitMembers(instances, Trial.PATIENCE)).isTrue();
                trial.awaitCaughtUp();
                fault.strike(trial, random);
                trial.awaitCaughtUp();
            } while (!harmed.test(trial) && ++strikes < 10);
            Verdict verdict = trial.finish();
            System.out.println(sabotage + "\n" + verdict);
            return verdict;
        }
    }
}
