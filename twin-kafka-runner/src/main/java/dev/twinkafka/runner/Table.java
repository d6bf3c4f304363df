package dev.twinkafka.runner;

import dev.twinkafka.internal.support.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Aligned columns: text to the left, numbers to the right. */
final class Table {

    private final List<String> headings;

    private final List<List<Object>> rows = new ArrayList<>();

    Table(String... headings) {
        this.headings = List.of(headings);
    }

    void add(Object... cells) {
        rows.add(List.of(cells));
    }

    @Override
    public String toString() {
        if (rows.isEmpty()) {
            return "";
        }
        List<List<?>> lines = new ArrayList<>(rows);
        lines.add(0, headings);
        String format = IntStream.range(0, headings.size())
                .mapToObj(column -> {
                    int width = lines.stream()
                            .mapToInt(line -> text(line.get(column)).length())
                            .max()
                            .orElse(1);
                    return (rows.stream().anyMatch(row -> row.get(column) instanceof Number) ? "%" : "%-") + width
                            + "s";
                })
                .collect(Collectors.joining("  "));
        return lines.stream()
                .map(line -> format.formatted(line.stream().map(Table::text).toArray())
                                .stripTrailing() + "\n")
                .collect(Collectors.joining());
    }

    private static String text(Object cell) {
        return cell instanceof Number number
                ? String.format(Locale.ROOT, "%,d", number.longValue())
                : Printable.of(cell.toString(), 300);
    }

    /** Those that have rows, with a blank line between them. */
    static String join(Table... tables) {
        return Stream.of(tables)
                .map(Table::toString)
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    /** One line for each remark, after a blank one. */
    static String remarks(List<String> lines) {
        return lines.isEmpty() ? "" : "\n" + String.join("\n", lines) + "\n";
    }
}
