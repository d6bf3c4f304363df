package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The long run. It exits with 0 only if every way of copying kept its promises. */
@Command(name = "twin-kafka-faults", showDefaultValues = true, sortOptions = false)
final class FaultSuite implements Callable<Integer> {

    @Option(names = "--seed", description = "Decides the records, and the order, victims and lengths of the faults.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--faults", description = "At least this many. 0 measures recovery alone.")
    private int faults = 200;

    @Option(names = "--records", description = "At least this many, each copied by every route.")
    private long records = 10_000_000;

    @Option(names = "--rate", description = "Records written to the source each second.")
    private int rate = 10_000;

    @Option(names = "--recoveries", description = "Timed kills, with and again without twin-kafka.instance-id.")
    private int recoveries = 3;

    @Option(names = "--mesh", description = "Runs three clusters that copy to each other, and nothing else.")
    private boolean mesh;

    @Option(names = "--replicated", description = "The cluster with three brokers: source or target.")
    private String replicated = "target";

    @Option(names = "--group-protocol", description = "Of the routes: classic or consumer.")
    private String groupProtocol = "classic";

    @Option(names = "--copy-back", description = "The copy key of the route back: batches or records.")
    private String copyBack = "batches";

    @Option(names = "--sabotage", split = ",", description = "Defects for the suite to find: ${COMPLETION-CANDIDATES}.")
    private List<Sabotage> sabotage = new ArrayList<>();

    @Option(
            names = "--output",
            description = "The folder for the report, the logs and, while they run, the brokers' data.")
    private Path output = Path.of("target", "faults");

    @Option(names = "--help", usageHelp = true, description = "Shows this text.")
    private boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FaultSuite()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (rate < 1 || faults < 0 || recoveries < 0 || faults + recoveries == 0) {
            throw new CommandLine.ParameterException(
                    new CommandLine(this), "--rate must be above 0, and so must --faults or --recoveries.");
        }
        if (!replicated.matches("source|target")
                || !groupProtocol.matches("classic|consumer")
                || !copyBack.matches("batches|records")) {
            throw new CommandLine.ParameterException(
                    new CommandLine(this), "--replicated, --group-protocol or --copy-back has none of its values.");
        }
        Workload workload = new Workload(seed, rate, true, groupProtocol, copyBack, sabotage);
        if (mesh) {
            return runMesh(workload);
        }
        boolean passed = true;
        try (Lab lab = Lab.start(output, replicated.equals("source"))) {
            Files.deleteIfExists(output.resolve("report.md"));
            report(workload + ", with three brokers on the " + replicated + ".");
            if (faults > 0) {
                passed = run(lab, "storm", workload, trial -> {
                    Storm storm = new Storm(trial, faults, records);
                    storm.run(seed);
                    return storm;
                });
            }
            if (recoveries > 0) {
                passed &= run(lab, "recovery", workload.unmixed(), trial -> {
                    Recovery recovery = new Recovery(trial);
                    recovery.measure(recoveries);
                    return recovery;
                });
            }
        }
        report(passed ? "PASSED" : "FAILED");
        return passed ? 0 : 1;
    }

    private int runMesh(Workload workload) throws IOException {
        try (Mesh three = new Mesh(output, workload)) {
            Files.deleteIfExists(output.resolve("report.md"));
            three.rage(faults, records);
            boolean passed = three.finish();
            report(workload + ", in a mesh.\n\n" + three + "\n" + (passed ? "PASSED" : "FAILED"));
            return passed ? 0 : 1;
        }
    }

    private boolean run(Lab lab, String name, Workload workload, Function<Trial, Object> experiment)
            throws IOException {
        long start = System.nanoTime();
        try (Trial trial = new Trial(lab, name, workload)) {
            Object findings = experiment.apply(trial);
            Verdict verdict = trial.finish();
            report(String.format(
                    Locale.ROOT, "## The %s, %.0f s%n%n%s%n%s", name, Time.secondsSince(start), findings, verdict));
            return verdict.passed();
        }
    }

    private void report(String text) throws IOException {
        System.out.println(text);
        Files.writeString(
                output.resolve("report.md"), text + "\n\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
