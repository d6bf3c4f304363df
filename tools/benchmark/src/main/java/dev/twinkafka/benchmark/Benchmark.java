package dev.twinkafka.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Measures the parts and writes the report. It exits with 1 if a run failed; a missed target is only reported. */
@Command(name = "twin-kafka-benchmark", sortOptions = false)
final class Benchmark implements Callable<Integer> {

    private static final Logger LOG = LoggerFactory.getLogger(Benchmark.class);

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
        options.applyQuick();
        Optional<String> mistake = options.mistake();
        if (mistake.isPresent()) {
            System.err.println(mistake.get());
            return CommandLine.ExitCode.USAGE;
        }
        Path logs = Files.createDirectories(options.output.resolve("logs"));
        StringBuilder report = new StringBuilder();
        for (Part part : EnumSet.copyOf(options.parts)) {
            report.append("## ").append(part).append("\n\n");
            try {
                report.append(measure(part, logs));
            } catch (IllegalStateException e) {
                failures++;
                LOG.error("{} failed and gives no figures", part, e);
                report.append("It failed.\n");
            }
            Files.writeString(options.output.resolve("report.md"), report.append('\n'));
        }
        System.out.printf("%s%d runs failed. The report is in %s%n", report, failures, options.output);
        return failures == 0 ? 0 : 1;
    }

    private String measure(Part part, Path logs) throws IOException {
        int rounds = Math.max(1, options.rounds);
        double scale = options.scale;
        return switch (part) {
            case ROUTES -> routes(logs);
            case SWITCHOVER -> SwitchoverBenchmark.run(logs, rounds, scale);
            case STREAMS -> StreamsBenchmark.run(logs, rounds, scale);
            case REPLAY -> growth(logs, clusters -> new ReplayGrowth(clusters, scale).run(rounds));
            case MOVE -> growth(logs, clusters -> MoveGrowth.run(clusters, rounds, scale));
            case STATUS -> Turns.HEADING + StatusGrowth.run(logs, rounds, scale);
            case LEARNING -> growth(logs, clusters -> LearningGrowth.run(clusters, rounds));
        };
    }

    private String routes(Path logs) throws IOException {
        RouteBenchmark routes = new RouteBenchmark(options);
        String figures = routes.run(logs);
        failures += routes.failures();
        return figures;
    }

    private static String growth(Path logs, Function<TwoClusters, String> rows) {
        try (TwoClusters clusters = new TwoClusters("growth", logs)) {
            return Turns.HEADING + rows.apply(clusters);
        }
    }
}
