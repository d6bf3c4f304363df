package dev.twinkafka.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** What size costs. Each figure is the time of a large case, to that of a small one which takes turns with it. */
final class GrowthBenchmark {

    /** Each can run alone. */
    enum Part {
        REPLAY,
        MOVE,
        STATUS,
        LEARNING
    }

    private GrowthBenchmark() {}

    static void run(List<Part> parts, Path output, int rounds, double scale) throws IOException {
        Path logs = Files.createDirectories(output.resolve("logs"));
        StringBuilder table =
                new StringBuilder("| Growth | Target | Measured | The two medians, ms |\n|---|---|---|---|\n");
        for (Part part : EnumSet.copyOf(parts)) {
            String rows = switch (part) {
                case REPLAY -> on(logs, clusters -> new ReplayGrowth(clusters, scale).run(rounds));
                case MOVE -> on(logs, clusters -> MoveGrowth.run(clusters, rounds, scale));
                case STATUS -> StatusGrowth.run(logs, rounds, scale);
                case LEARNING -> on(logs, clusters -> LearningGrowth.run(clusters, rounds));
            };
            System.out.print(rows);
            Files.writeString(output.resolve("growth.md"), table.append(rows));
        }
        System.out.println("\n" + table);
    }

    private static String on(Path logs, Function<TwoClusters, String> part) {
        try (TwoClusters clusters = new TwoClusters("growth", logs)) {
            return part.apply(clusters);
        }
    }

    static void require(boolean condition, Supplier<String> otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise.get());
        }
    }
}
