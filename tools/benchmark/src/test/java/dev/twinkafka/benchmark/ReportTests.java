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
    void combinesSeparateSittingsAndJudgesMedians() throws IOException {
        sitting(OURS, 1);
        sitting(new Results.Entrant(Scenario.PLAIN, Contender.TWIN_BATCHES), 350);
        sitting(new Results.Entrant(Scenario.PLAIN, Contender.MM2_TUNED), 100);
        sitting(new Results.Entrant(Scenario.PLAIN, Contender.BARE_LOOP), 100, 300);
        Results results = sitting(OURS, 900, 140, 150);
        assertThat(Report.of(results))
                .contains(
                        "| 1 KiB records, to tuned MirrorMaker 2 | at least 1.15 | 1.50 | | met |",
                        "| 1 KiB records, to the bare loop | at least 0.95 | 0.75 | | **missed** by 21.1% |",
                        "| 100 B records, to tuned MirrorMaker 2 | at least 1.4 | | | not measured |",
                        "| Batches: 1 KiB records, to tuned MirrorMaker 2 | at least 3 | 3.50 | 3.50 to 3.50 | met |",
                        "| twin-kafka | 3 | 150 (140 to 900) |");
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
