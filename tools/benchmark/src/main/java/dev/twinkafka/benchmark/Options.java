package dev.twinkafka.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command line. Default paths are those of a build, seen from the repository's root. */
final class Options {

    @Option(
            names = "--parts",
            split = ",",
            defaultValue = "routes",
            description = "Any of ${COMPLETION-CANDIDATES}; ${DEFAULT-VALUE} by default.")
    List<Part> parts = new ArrayList<>();

    @Option(names = "--scenarios", split = ",", description = "Any of ${COMPLETION-CANDIDATES}. All by default.")
    List<Scenario> scenarios = new ArrayList<>();

    @Option(names = "--contenders", split = ",", description = "Any of ${COMPLETION-CANDIDATES}. All by default.")
    List<Contender> contenders = new ArrayList<>();

    @Option(
            names = "--rounds",
            description = "Runs of each contender; ${DEFAULT-VALUE} by default. 0 only writes the report again.")
    int rounds = 5;

    @Option(names = "--seconds", description = "The longest run, from its first record; ${DEFAULT-VALUE} by default.")
    int seconds = 60;

    @Option(names = "--scale", description = "Multiplies the size of every backlog.")
    double scale = 1;

    @Option(names = "--heap", description = "Of every contender; ${DEFAULT-VALUE} by default.")
    String heap = "512m";

    @Option(names = "--runner-jar", description = "By default ${DEFAULT-VALUE}.")
    Path runnerJar = Path.of("twin-kafka-runner/target/twin-kafka-runner.jar");

    @Option(
            names = "--baseline-jar",
            description =
                    "An earlier build's runner, which twin_baseline then runs beside twin_jar in the scenario plain.")
    @Nullable
    Path baselineJar;

    @Option(
            names = "--runner-jvm-option",
            description = "For twin-kafka's JVM; repeatable. {run} becomes the name of the run.")
    List<String> runnerJvmOptions = new ArrayList<>();

    @Option(
            names = "--runner-setting",
            description = "key=value for twin-kafka, whose route is named route0; repeatable.")
    List<String> runnerSettings = new ArrayList<>();

    @Option(
            names = "--mirrormaker-setting",
            description = "key=value for the file of the tuned MirrorMaker 2, whose source is named {run}; repeatable.")
    List<String> mirrorMakerSettings = new ArrayList<>();

    @Option(names = "--mirrormaker-lib", description = "By default ${DEFAULT-VALUE}.")
    Path mirrorMakerLib = Path.of("tools/mirrormaker/target/lib");

    @Option(
            names = "--output",
            description = "The folder for results, logs and the brokers' data; ${DEFAULT-VALUE} by default.")
    Path output = Path.of("target/benchmark");

    @Option(names = "--quick", description = "For tuning: one short round of the main contenders.")
    boolean quick;

    @Option(names = "--help", usageHelp = true, description = "Shows this text.")
    boolean help;

    /** Scenarios and contenders that were named stand. */
    void applyQuick() {
        if (quick) {
            rounds = 1;
            seconds = 20;
            scale = 0.5;
            scenarios = scenarios.isEmpty()
                    ? List.of(
                            Scenario.PLAIN,
                            Scenario.DISTANT,
                            Scenario.DISTANT_OLD,
                            Scenario.SMALL_BATCHES,
                            Scenario.PARTITIONS_100,
                            Scenario.PARTITIONS_1000)
                    : scenarios;
            contenders = contenders.isEmpty()
                    ? List.of(Contender.TWIN, Contender.TWIN_BATCHES, Contender.MM2_TUNED, Contender.BARE_LOOP)
                    : contenders;
        }
    }

    List<Results.Entrant> entrants(Scenario scenario) {
        return scenario.contenders.stream()
                .filter(contender -> (scenarios.isEmpty() || scenarios.contains(scenario))
                        && (contenders.isEmpty() || contenders.contains(contender)))
                .filter(contender -> baselineJar != null
                        || scenario != Scenario.PLAIN
                        || (contender != Contender.TWIN_JAR && contender != Contender.TWIN_BASELINE))
                .map(contender -> new Results.Entrant(scenario, contender))
                .toList();
    }

    /** Empty for a contender that is part of this program. */
    Optional<Path> jarsOf(Contender contender) {
        if (contender.isOurs()) {
            return Optional.ofNullable(contender == Contender.TWIN_BASELINE ? baselineJar : runnerJar);
        }
        return contender.isMirrorMaker() ? Optional.of(mirrorMakerLib) : Optional.empty();
    }

    Optional<String> mistake() {
        List<Contender> chosen = Stream.of(Scenario.values())
                .flatMap(scenario -> entrants(scenario).stream())
                .map(Results.Entrant::contender)
                .toList();
        if (rounds < 0 || seconds < 2 || scale <= 0) {
            return Optional.of("--rounds must be at least 0, --seconds at least 2, and --scale above 0.");
        }
        if (!parts.contains(Part.ROUTES)) {
            return Optional.empty();
        }
        if (chosen.isEmpty()) {
            return Optional.of("None of these contenders takes part in these scenarios.");
        }
        return chosen.stream()
                .filter(contender -> rounds > 0)
                .flatMap(contender -> jarsOf(contender).stream())
                .filter(Files::notExists)
                .findFirst()
                .map(
                        path -> path
                                + " is missing. Run './mvnw -Pbenchmark -DskipTests package' and start from the repository's root.");
    }
}
