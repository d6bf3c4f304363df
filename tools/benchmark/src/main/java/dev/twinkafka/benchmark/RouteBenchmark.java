package dev.twinkafka.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets the contenders take turns at the scenarios. A run that fails gives no figures, and stops no other. */
final class RouteBenchmark {

    private static final Logger LOG = LoggerFactory.getLogger(RouteBenchmark.class);

    private final Options options;

    private int failures;

    RouteBenchmark(Options options) {
        this.options = options;
    }

    /** Also writes every run's figures and the chart. */
    String run(Path logs) throws IOException {
        Results results = new Results(options.output.resolve("results.tsv"));
        if (options.rounds > 0) {
            try (Stage stage = new Stage(logs)) {
                stage.start();
                runRounds(
                        new Measurements(stage, new Launcher(options, logs, stage.registrySettings()), options),
                        results);
            }
        }
        Files.writeString(options.output.resolve("performance.svg"), Chart.of(results));
        return Report.of(results);
    }

    int failures() {
        return failures;
    }

    private void runRounds(Measurements measurements, Results results) throws IOException {
        LOG.info("Warming up the brokers");
        measurements.take(Scenario.SHORT_BACKLOG, Contender.BARE_LOOP, "warm-up");
        measurements.launcher().extractRunner();
        measurements.take(Scenario.SHORT_BACKLOG, Contender.TWIN, "class-archive");
        for (List<Scenario> group : Scenario.GROUPS) {
            // Backwards, so that no other backlog is filled between the first scenario's warm-up and its first run.
            for (int scenario = group.size() - 1; scenario >= 0; scenario--) {
                warmUp(measurements, group.get(scenario));
            }
            for (int round = 1; !turns(group, round).isEmpty(); round++) {
                for (Results.Entrant entrant : turns(group, round)) {
                    results.add(entrant, run(measurements, entrant, round));
                }
            }
            measurements.stage().dropBacklogs();
        }
    }

    private void warmUp(Measurements measurements, Scenario scenario) throws IOException {
        int runs = options.entrants(scenario).isEmpty() ? 0 : scenario.warmUps();
        for (int run = 1; run <= runs; run++) {
            LOG.info("Warming up for: {}", scenario.label);
            measurements.take(scenario, Contender.BARE_LOOP, "warm-up-" + scenario.backlog.topic() + "-" + run);
        }
    }

    /** Every other round has the reverse order, so that of any two neither always goes first. */
    private List<Results.Entrant> turns(List<Scenario> group, int round) {
        List<Results.Entrant> entrants = group.stream()
                .filter(scenario -> round <= scenario.rounds(options.rounds))
                .flatMap(scenario -> options.entrants(scenario).stream())
                .collect(Collectors.toCollection(ArrayList::new));
        if (round % 2 == 0) {
            Collections.reverse(entrants);
        }
        return entrants;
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
