package dev.twinkafka.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Runs the rounds and writes the report. It exits with 1 if a run failed; a missed target is only reported. */
@Command(name = "twin-kafka-benchmark", sortOptions = false)
final class Benchmark implements Callable<Integer> {

    private static final Logger LOG = LoggerFactory.getLogger(Benchmark.class);

    private static final int REPLICA_WARM_UPS = 4;

    @Mixin
    private Options options = new Options();

    private int failures;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (!options.growth.isEmpty()) {
            GrowthBenchmark.run(options.growth, options.output, Math.max(1, options.rounds), options.scale);
            return 0;
        }
        if (options.switchover || options.streams) {
            Path logs = options.output.resolve("logs");
            int rounds = Math.max(1, options.rounds);
            String figures = options.streams
                    ? StreamsBenchmark.run(logs, rounds, options.scale)
                    : SwitchoverBenchmark.run(logs, rounds, options.scale);
            Files.writeString(options.output.resolve(options.streams ? "streams.md" : "switchover.md"), figures);
            System.out.println(figures);
            return 0;
        }
        options.applyQuick();
        Optional<String> mistake = options.mistake();
        if (mistake.isPresent()) {
            System.err.println(mistake.get());
            return CommandLine.ExitCode.USAGE;
        }
        Path logs = Files.createDirectories(options.output.resolve("logs"));
        Results results = new Results(options.output.resolve("results.tsv"));
        if (options.rounds > 0) {
            try (Stage stage = new Stage(logs)) {
                stage.start();
                runRounds(
                        new Measurements(stage, new Launcher(options, logs, stage.registrySettings()), options),
                        results);
            }
        }
        String report = Report.of(results);
        Files.writeString(options.output.resolve("report.md"), report);
        Files.writeString(options.output.resolve("performance.svg"), Chart.of(results));
        System.out.println(
                report + "\n" + failures + " runs failed. The report and the chart are in " + options.output);
        return failures == 0 ? 0 : 1;
    }

    private void runRounds(Measurements measurements, Results results) throws IOException {
        LOG.info("Warming up the brokers");
        measurements.take(Scenario.SHORT_BACKLOG, Contender.BARE_LOOP, "warm-up");
        measurements.launcher().extractRunner();
        measurements.take(Scenario.SHORT_BACKLOG, Contender.TWIN, "class-archive");
        for (List<Scenario> group : Scenario.GROUPS) {
            if (group.contains(Scenario.REPLICATED)
                    && !options.entrants(Scenario.REPLICATED).isEmpty()) {
                warmUpReplicas(measurements);
            }
            for (int round = 1; round <= options.rounds; round++) {
                for (Scenario scenario : group) {
                    runRound(measurements, results, scenario, round);
                }
            }
            measurements.stage().dropBacklogs();
        }
    }

    /** Three new brokers compile their code for minutes, which would count against the contender that goes first. */
    private static void warmUpReplicas(Measurements measurements) throws IOException {
        LOG.info("Warming up the three brokers");
        for (int run = 1; run <= REPLICA_WARM_UPS; run++) {
            measurements.take(Scenario.REPLICATED, Contender.BARE_LOOP, "warm-up-replicas-" + run);
        }
    }

    private void runRound(Measurements measurements, Results results, Scenario scenario, int round) throws IOException {
        List<Results.Entrant> entrants = new ArrayList<>(options.entrants(scenario));
        // So that no contender always goes first.
        Collections.rotate(entrants, (1 - round) * Math.max(1, entrants.size() / options.rounds));
        for (Results.Entrant entrant : entrants) {
            results.add(entrant, run(measurements, entrant, round));
        }
    }

    private Map<Metric, Double> run(Measurements measurements, Results.Entrant entrant, int round) throws IOException {
        String name = (entrant.scenario() + "-" + entrant.contender() + "-" + round)
                .toLowerCase(Locale.ROOT)
                .replace('_', '-');
        try {
            Map<Metric, Double> figures =
                    new TreeMap<>(measurements.take(entrant.scenario(), entrant.contender(), name));
            LOG.info(
                    "{}: {}",
                    name,
                    figures.entrySet().stream()
                            .map(figure -> figure.getKey().label + " "
                                    + figure.getKey().format(figure.getValue()))
                            .collect(Collectors.joining("; ")));
            return figures;
        } catch (IllegalStateException e) {
            failures++;
            LOG.error("{} failed and gives no figures", name, e);
            return Map.of();
        }
    }
}
