package dev.twinkafka.faults;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The outcome of a trial. */
record Verdict(Map<Kind, Counts> counts, String coverage, List<String> problems) {

    Counts of(Kind kind) {
        return requireNonNull(counts.get(kind));
    }

    boolean passed() {
        return problems.isEmpty()
                && counts.entrySet().stream().allMatch(entry -> entry.getValue().allowedFor(entry.getKey()));
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(
                "| Route | Records | Lost | Repeated | Altered | Reordered |\n|---|---|---|---|---|---|\n");
        counts.forEach((kind, found) -> text.append(String.format(
                Locale.ROOT,
                "| %s | %,d | %,d | %,d | %,d | %,d |%n",
                kind,
                found.records(),
                found.lost(),
                found.repeated(),
                found.altered(),
                found.reordered())));
        text.append('\n').append(coverage).append('\n');
        problems.forEach(problem -> text.append('\n').append(problem));
        return text.toString();
    }
}
