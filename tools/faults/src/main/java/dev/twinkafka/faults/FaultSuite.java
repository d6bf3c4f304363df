package dev.twinkafka.faults;

import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.faults.moves.MoveStorm;
import dev.twinkafka.faults.moves.Sites;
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
import org.springframework.util.StringUtils;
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

    @Option(names = "--workload", description = "One of routes, mesh, topics and moves.")
    private String name = "routes";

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
        if (!name.matches("routes|mesh|topics|moves")
                || !replicated.matches("source|target")
                || !groupProtocol.matches("classic|consumer")
                || !copyBack.matches("batches|records")) {
            throw new CommandLine.ParameterException(
                    new CommandLine(this),
                    "--workload, --replicated, --group-protocol or --copy-back has none of its values.");
        }
        Workload workload = new Workload(seed, rate, true, groupProtocol, copyBack, sabotage);
        Files.createDirectories(output);
        Files.deleteIfExists(output.resolve("report.md"));
        report("The " + name + " workload: " + workload + ".");
        long start = System.nanoTime();
        boolean passed = switch (name) {
            case "mesh" -> runMesh(workload);
            case "topics" -> runTopics(workload);
            case "moves" -> runMoves();
            default -> runRoutes(workload);
        };
        report(String.format(Locale.ROOT, "%s after %.0f s", passed ? "PASSED" : "FAILED", Time.secondsSince(start)));
        return passed ? 0 : 1;
    }

    private boolean runRoutes(Workload workload) throws IOException {
        boolean passed = true;
        try (Lab lab = Lab.start(output, replicated.equals("source"))) {
            report("The " + replicated + " has three brokers.");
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
        return passed;
    }

    private boolean runMesh(Workload workload) throws IOException {
        try (Mesh three = new Mesh(output, workload)) {
            three.rage(faults, records);
            boolean passed = three.finish();
            report(three.toString());
            return passed;
        }
    }

    private boolean runTopics(Workload workload) throws IOException {
        try (Lab lab = Lab.start(output, true);
                ChangingTopics topics = new ChangingTopics(lab, "changing", workload)) {
            topics.rage(seed, faults, records, List.of(TopicChange.values()));
            Verdict verdict = topics.finish();
            report(topics + "\n" + verdict);
            return verdict.passed();
        }
    }

    private boolean runMoves() throws IOException {
        try (Sites sites = new Sites(output)) {
            MoveStorm storm = new MoveStorm(
                    sites,
                    seed,
                    rate,
                    "--spring.kafka.consumer.properties.group.protocol=" + groupProtocol,
                    "--sabotage=" + StringUtils.collectionToCommaDelimitedString(sabotage));
            int forced = faults / 8;
            storm.planned(faults - forced);
            if (forced > 0) {
                storm.forced(forced);
            }
            report(storm.toString());
            return storm.passed();
        }
    }

    private boolean run(Lab lab, String title, Workload workload, Function<Trial, Object> experiment)
            throws IOException {
        long start = System.nanoTime();
        try (Trial trial = new Trial(lab, title, workload)) {
            Object findings = experiment.apply(trial);
            Verdict verdict = trial.finish();
            report(String.format(
                    Locale.ROOT, "## The %s, %.0f s%n%n%s%n%s", title, Time.secondsSince(start), findings, verdict));
            return verdict.passed();
        }
    }

    private void report(String text) throws IOException {
        System.out.println(text);
        Files.writeString(
                output.resolve("report.md"), text + "\n\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
