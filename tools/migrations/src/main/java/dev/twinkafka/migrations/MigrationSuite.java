package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.migrations.services.Unfix;
import dev.twinkafka.migrations.witness.Findings;
import dev.twinkafka.switchover.ListenerForm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The long run: one migration for each seed. It exits with 0 only if the witness holds nothing against any. */
@Command(name = "twin-kafka-migrations", showDefaultValues = true, sortOptions = false)
final class MigrationSuite implements Callable<Integer> {

    @Option(
            names = "--seed",
            split = ",",
            description = "Each draws an estate, and the order of its waves, faults and incidents.")
    private List<Long> seeds = List.of((long) ThreadLocalRandom.current().nextInt(1_000_000));

    @Option(names = "--from", description = "The old cluster: ${COMPLETION-CANDIDATES}.")
    private Site.Shape from = Site.Shape.ONE;

    @Option(names = "--to", description = "The new cluster: ${COMPLETION-CANDIDATES}.")
    private Site.Shape to = Site.Shape.THREE;

    @Option(names = "--faults", description = "At least this many for each seed.")
    private int faults = 400;

    @Option(names = "--moves", description = "At least this many for each seed.")
    private int moves = 60;

    @Option(names = "--incidents", split = ",", description = "Each happens as often as it is named.")
    private List<Incident> incidents = List.of(Incident.values());

    @Option(names = "--forms", split = ",", description = "Up to four forms of listener that each draw must have.")
    private List<ListenerForm> forms = List.of();

    @Option(
            names = "--unfix",
            split = ",",
            description = "Fixes to take out, for the suite to find: ${COMPLETION-CANDIDATES}.")
    private List<Unfix> unfixed = List.of();

    @Option(names = "--output", description = "Gets a folder for each seed, with its report, logs and journals.")
    private Path output = Path.of("target", "migrations");

    @Option(names = "--help", usageHelp = true, description = "Shows this text.")
    private boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new MigrationSuite())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (faults < 0 || moves < 0 || forms.size() > Draw.FORMS_IN_A_SERVICE) {
            throw new CommandLine.ParameterException(
                    new CommandLine(this), "--faults and --moves may not be negative, and --forms takes up to four.");
        }
        boolean passed = true;
        for (long seed : seeds) {
            long began = System.nanoTime();
            Path folder = output.resolve("seed-" + seed);
            Plan plan = new Plan(
                    seed,
                    List.of(from, to),
                    faults,
                    moves,
                    incidents,
                    forms,
                    unfixed,
                    Path.of("").toAbsolutePath());
            Findings findings = Migration.run(plan, folder);
            String report = String.format(
                    Locale.ROOT,
                    "%s%nSeed %d %s after %.0f s, %,d faults and %,d moves.%n",
                    findings,
                    seed,
                    findings.passed() ? "PASSED" : "FAILED",
                    Time.secondsSince(began),
                    findings.counted("Faults"),
                    findings.counted("Moves"));
            System.out.println(report);
            Files.writeString(folder.resolve("report.md"), report);
            passed &= findings.passed();
        }
        return passed ? 0 : 1;
    }
}
