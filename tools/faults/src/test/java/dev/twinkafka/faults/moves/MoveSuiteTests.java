package dev.twinkafka.faults.moves;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.faults.Sampling;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.switchover.Switchover;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The switchover's promises, with separate processes. Logs stay in {@code target/moves}. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It needs POSIX signals")
@Tag("slow")
class MoveSuiteTests {

    private static final int RATE = 250;

    private static Sites sites;

    @BeforeAll
    static void startClusters() throws IOException {
        sites = new Sites(Path.of("target", "moves"));
    }

    @AfterAll
    static void stopClusters() {
        sites.close();
    }

    @Test
    void plannedMovesAreWholeOrCalledOffWhateverIsKilledOrFrozenAndCostNothing() {
        try (Estate estate = new Estate(sites, "planned", RATE)) {
            estate.move();
            estate.launch("front").process().awaitOutput(ShopMain.READY);
            estate.move();
            for (Switchover.Phase phase : Drill.PHASES) {
                for (Drill drill : drillsIn(phase)) {
                    boolean moved = drill.run(estate, phase, phase.ordinal() % 2 == 0 ? "front" : "billing");
                    assertThat(moved).as("%s in %s", drill, phase).isEqualTo(phase == Switchover.Phase.MOVED);
                }
            }

            assertThat(estate.finish())
                    .allSatisfy((topic, tally) -> assertThat(tally).as(topic).matches(Tally::exact));
            assertThat(estate.failedSends()).isZero();
        }
    }

    /** One drill in every second phase, or every pair with {@code -Dmoves=all}. */
    private static List<Drill> drillsIn(Switchover.Phase phase) {
        List<Drill> all = List.of(Drill.values());
        if ("all".equals(System.getProperty("moves"))) {
            return all;
        }
        // From the last, so that the usual seed has a move that is made.
        return Sampling.picks(Drill.PHASES.size() - 1 - Drill.PHASES.indexOf(phase))
                ? List.of(all.get((phase.ordinal() + 1) % all.size()))
                : List.of();
    }

    @Test
    void standbyThatIsDownStopsNothingAndAForcedMoveOutlivesThePrimarysReturn() {
        try (Estate estate =
                new Estate(sites, "forced", RATE, "--spring.kafka.consumer.properties.group.protocol=consumer")) {
            estate.awaitPossible();
            sites.cluster("secondary").killAll();
            Switchover.Result refused = Time.result(estate.switchover().moveTo("secondary"));
            assertThat(refused.reasons().get(0)).contains("The secondary cluster", "does not answer");
            estate.awaitFlowing();
            assertThat(estate.failedSends()).isZero();
            sites.cluster("secondary").launch().awaitReady();
            estate.awaitPossible();

            estate.killCluster("primary");
            Switchover.Result forced = Time.result(estate.switchover().force("secondary"));
            assertThat(forced.outcome()).isEqualTo(Switchover.Outcome.MOVED);
            assertThat(forced.warnings().toString()).contains("stranded", "forced.billing");
            estate.launch("front").process().awaitOutput(ShopMain.READY);
            estate.awaitFlowing();
            assertThat(estate.switchover().status().confirmed()).isFalse();

            sites.cluster("primary").launch().awaitReady();
            estate.require(
                    "the primary answers", () -> estate.switchover().status().confirmed());
            estate.awaitFlowing();
            assertThat(estate.standby()).isEqualTo("primary");
            estate.move();
            assertThat(estate.finish())
                    .allSatisfy((topic, tally) -> assertThat(tally.lost() + tally.foreignIds())
                            .as("%s: %s", topic, tally)
                            .isZero());
        }
    }
}
