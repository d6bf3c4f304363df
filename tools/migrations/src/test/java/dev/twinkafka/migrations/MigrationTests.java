package dev.twinkafka.migrations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.migrations.services.Unfix;
import dev.twinkafka.migrations.witness.Findings;
import dev.twinkafka.switchover.ListenerForm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The short runs. Logs stay in {@code target/migrations}. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "It needs POSIX signals, and a loopback address for each process")
class MigrationTests {

    private static final long SEED = Long.getLong("matrix.seed", 0);

    private static Findings run(
            String name,
            List<Site.Shape> shapes,
            int faults,
            int moves,
            List<Incident> incidents,
            List<ListenerForm> forms,
            Unfix... unfixed)
            throws IOException {
        return Migration.run(
                new Plan(
                        SEED,
                        shapes,
                        faults,
                        moves,
                        incidents,
                        forms,
                        List.of(unfixed),
                        Path.of("../..").toAbsolutePath()),
                Path.of("target", "migrations", name));
    }

    @Test
    void estateLeavesItsOldClusterThroughFaultsWithEveryRecordAndNoFalseLight() throws IOException {
        Findings findings = run("short", List.of(Site.Shape.ONE, Site.Shape.THREE), 30, 5, List.of(), List.of());

        assertThat(findings.passed()).as("%s", findings).isTrue();
        assertThat(findings.counted("Retirements")).isOne();
        assertThat(findings.counted("Handovers")).isPositive();
        assertThat(findings.counted("Lights: sends")).isGreaterThan(100);
        assertThat(findings.counted("Lights: reads")).isGreaterThan(100);
        assertThat(findings.counted("Records: processed"))
                .isGreaterThan(8 * findings.counted("Records: acknowledged") / 3);
    }

    @Test
    @EnabledIfSystemProperty(named = "matrix.all", matches = ".*")
    void threeFaultsOfAnEarlierReleaseAreFoundOnceTheirFixesAreTakenOut() throws IOException {
        Findings findings = run(
                "unfixed",
                List.of(Site.Shape.ONE, Site.Shape.ONE),
                0,
                12,
                List.of(Incident.STRAY_MEMBER),
                List.of(ListenerForm.AUTO_COMMIT),
                Unfix.values());

        assertThat(findings.subjectsOf(Findings.Wrong.REPEATED))
                .as("%s", findings)
                .anyMatch(group -> group.contains("AUTO_COMMIT"));
        assertThat(findings.subjectsOf(Findings.Wrong.FALSE_LIGHT))
                .as("%s", findings)
                .contains("the outcome of a move", "health of a split group");
    }
}
