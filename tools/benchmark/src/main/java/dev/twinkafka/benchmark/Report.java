package dev.twinkafka.benchmark;

import java.util.List;
import java.util.stream.Stream;

/** The results as Markdown. */
final class Report {

    private Report() {}

    static String of(Results results) {
        StringBuilder text = new StringBuilder(
                "![Records a second, by contender](performance.svg)\n\n| Ratio | Target | Measured | |\n|---|---|---|---|\n");
        Goal.ALL.forEach(goal -> text.append(goal.row(results)).append('\n'));
        text.append("\nEach figure below is a median, with the lowest and highest run in brackets.\n");
        for (Scenario scenario : Scenario.values()) {
            table(text, results, scenario);
        }
        return text.toString();
    }

    private static void table(StringBuilder text, Results results, Scenario scenario) {
        List<Results.Entrant> entrants = scenario.contenders.stream()
                .map(contender -> new Results.Entrant(scenario, contender))
                .toList();
        List<Metric> metrics = Stream.of(Metric.values())
                .filter(metric -> entrants.stream()
                        .anyMatch(entrant -> results.of(entrant, metric).isPresent()))
                .toList();
        if (metrics.isEmpty()) {
            return;
        }
        text.append("\n| ").append(scenario.label).append(" | Runs |");
        metrics.forEach(metric -> text.append(' ').append(metric.label).append(" |"));
        text.append("\n|").append("---|".repeat(metrics.size() + 2)).append('\n');
        for (Results.Entrant entrant : entrants) {
            metrics.stream()
                    .flatMap(metric -> results.of(entrant, metric).stream())
                    .mapToInt(Results.Spread::runs)
                    .max()
                    .ifPresent(runs -> {
                        text.append("| ")
                                .append(entrant.contender().label)
                                .append(" | ")
                                .append(runs)
                                .append(" |");
                        metrics.forEach(metric -> text.append(results.of(entrant, metric)
                                        .map(spread -> cell(metric, spread))
                                        .orElse(""))
                                .append(" |"));
                        text.append('\n');
                    });
        }
    }

    private static String cell(Metric metric, Results.Spread spread) {
        return " " + metric.format(spread.median()) + " (" + metric.format(spread.least()) + " to "
                + metric.format(spread.most()) + ")";
    }
}
