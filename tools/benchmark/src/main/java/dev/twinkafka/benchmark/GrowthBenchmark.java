package dev.twinkafka.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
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
        try (TwoClusters clusters = new TwoClusters("growth", logs)) {
            // Before the others have left topics on the clusters, which status would look at.
            for (Part part : parts.stream()
                    .distinct()
                    .sorted(Comparator.comparing(each -> each != Part.STATUS))
                    .toList()) {
                String rows = switch (part) {
                    case REPLAY -> new ReplayGrowth(clusters, scale).run(rounds);
                    case MOVE -> MoveGrowth.run(clusters, rounds, scale);
                    case STATUS -> StatusGrowth.run(clusters, logs, rounds, scale);
                    case LEARNING -> LearningGrowth.run(clusters, rounds);
                };
                System.out.print(rows);
                Files.writeString(output.resolve("growth.md"), table.append(rows));
            }
        }
        System.out.println("\n" + table);
    }

    static void require(boolean condition, Supplier<String> otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise.get());
        }
    }
}
