package dev.twinkafka.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Every figure of every run, kept in a file so that scenarios measured at different times make one report. */
final class Results {

    private final Path file;

    private final List<Row> rows = new ArrayList<>();

    private final Set<Entrant> begun = new HashSet<>();

    Results(Path file) throws IOException {
        this.file = file;
        for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
            try {
                String[] cells = line.split("\t");
                rows.add(new Row(
                        new Entrant(Scenario.valueOf(cells[0]), Contender.valueOf(cells[1])),
                        Metric.valueOf(cells[2]),
                        Double.parseDouble(cells[3])));
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw new IOException(
                        file + " has a line that the benchmark did not write; delete the file to start afresh: " + line,
                        e);
            }
        }
    }

    /** The first run of an entrant replaces what the file held for it. */
    void add(Entrant entrant, Map<Metric, Double> figures) throws IOException {
        if (begun.add(entrant)) {
            rows.removeIf(row -> row.entrant().equals(entrant));
        }
        figures.forEach((metric, value) -> rows.add(new Row(entrant, metric, value)));
        Files.write(
                file,
                rows.stream()
                        .map(row -> row.entrant().scenario() + "\t"
                                + row.entrant().contender() + "\t" + row.metric() + "\t" + row.value())
                        .toList());
    }

    /** In the order of their rounds. */
    List<Double> runsOf(Entrant entrant, Metric metric) {
        return rows.stream()
                .filter(row -> row.entrant().equals(entrant) && row.metric() == metric)
                .map(Row::value)
                .toList();
    }

    Optional<Spread> of(Entrant entrant, Metric metric) {
        double[] values = runsOf(entrant, metric).stream()
                .mapToDouble(Double::doubleValue)
                .sorted()
                .toArray();
        int runs = values.length;
        return runs == 0
                ? Optional.empty()
                : Optional.of(
                        new Spread((values[(runs - 1) / 2] + values[runs / 2]) / 2, values[0], values[runs - 1], runs));
    }

    record Entrant(Scenario scenario, Contender contender) {}

    record Spread(double median, double least, double most, int runs) {}

    private record Row(Entrant entrant, Metric metric, double value) {}
}
