package dev.twinkafka.benchmark;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Throughput as an SVG: a bar for each median, and a line from the lowest run to the highest. */
final class Chart {

    private static final int LEFT = 290;

    private static final int BAR_SPACE = 430;

    private static final int ROW = 24;

    private final StringBuilder shapes = new StringBuilder();

    private int y;

    private Chart() {}

    static String of(Results results) {
        Chart chart = new Chart();
        Stream.of(Scenario.PLAIN, Scenario.SMALL, Scenario.DISTANT).forEach(scenario -> chart.panel(results, scenario));
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="820" height="%s" font-family="sans-serif" font-size="13" role="img">
                <title>Records a second, by contender</title>
                <rect width="100%%" height="100%%" fill="#fff"/>
                %s</svg>
                """.formatted(chart.y + ROW, chart.shapes);
    }

    private void panel(Results results, Scenario scenario) {
        Map<Contender, Results.Spread> rates = new EnumMap<>(Contender.class);
        scenario.contenders.forEach(contender -> results.of(new Results.Entrant(scenario, contender), Metric.RATE)
                .ifPresent(rate -> rates.put(contender, rate)));
        if (rates.isEmpty()) {
            return;
        }
        double scale = BAR_SPACE
                / rates.values().stream()
                        .mapToDouble(Results.Spread::most)
                        .max()
                        .orElseThrow();
        y += ROW + 8;
        draw("<text x='12' y='%d' font-weight='bold'>%s, records/s</text>", y, scenario.label);
        rates.forEach((contender, rate) -> {
            y += ROW;
            draw("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y, contender.label);
            draw(
                    "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
                    LEFT, y - 13, Math.max(1, rate.median() * scale), contender.isOurs() ? "#2f7ed8" : "#b0b7bf");
            draw(
                    "<path d='M%.1f %dH%.1f' stroke='#000'/>",
                    LEFT + rate.least() * scale, y - 5, LEFT + rate.most() * scale);
            draw(
                    "<text x='%.1f' y='%d'>%s</text>",
                    LEFT + rate.most() * scale + 8, y, Metric.RATE.format(rate.median()));
        });
    }

    private void draw(String shape, Object... values) {
        shapes.append(String.format(Locale.ROOT, shape, values)).append('\n');
    }
}
