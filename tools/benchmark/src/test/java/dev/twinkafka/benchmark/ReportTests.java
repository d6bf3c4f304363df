package dev.twinkafka.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTests {

    private static final Results.Entrant OURS = new Results.Entrant(Scenario.PLAIN, Contender.TWIN);

    @TempDir
    Path folder;

    @Test
    void combinesSeparateSittingsAndJudgesTheRounds() throws IOException {
        sitting(OURS, 1);
        sitting(new Results.Entrant(Scenario.PLAIN, Contender.TWIN_BATCHES), 350);
        sitting(new Results.Entrant(Scenario.PLAIN, Contender.MM2_TUNED), 600, 100, 100, 100, 100, 1);
        sitting(new Results.Entrant(Scenario.PLAIN, Contender.BARE_LOOP), 1000, 200, 200, 200, 200);
        Results results = sitting(OURS, 900, 140, 150, 150, 160);
        assertThat(Report.of(results))
                .contains(
                        "| 1 KiB records, to tuned MirrorMaker 2 | at least 1.15 | 1.500 (1.400 to 1.600) in 5 rounds | met |",
                        "| 1 KiB records, to the bare loop | at least 0.95 | 0.750 (0.700 to 0.900) in 5 rounds | **missed** |",
                        "| 100 B records, to tuned MirrorMaker 2 | at least 1.4 | | not measured |",
                        "| at least 3 | 0.583 (0.583 to 0.583) in 1 rounds | too few rounds |",
                        "| twin-kafka | 5 | 150 (140 to 900) |");
        assertThat(Chart.of(results)).contains(">twin-kafka</text>", ">150</text>");
    }

    private Results sitting(Results.Entrant entrant, double... rates) throws IOException {
        Results results = new Results(folder.resolve("results.tsv"));
        for (double rate : rates) {
            results.add(entrant, Map.of(Metric.RATE, rate));
        }
        return results;
    }
}
