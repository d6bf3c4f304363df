package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.operations.GroupReadiness;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.support.Printable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows whether it is safe to move: the answer, then the problems, and the rest summed up. */
final class StatusReport {

    private static final int MOST = 20;

    private StatusReport() {}

    static Report of(MoveStatus status) {
        Table routes = new Table("ROUTE", "FROM > TO", "TOPICS", "LAG", "BEHIND");
        status.routes().stream()
                .sorted(Comparator.comparingLong(MoveStatus.Row::lag).reversed())
                .forEach(row -> routes.add(
                        row.route(),
                        row.from() + " > " + row.to(),
                        row.topics(),
                        row.lag(),
                        Printable.list(
                                row.behind().entrySet().stream()
                                        .sorted(Map.Entry.<String, Long>comparingByValue()
                                                .reversed())
                                        .map(lag -> lag.getKey() + " (" + lag.getValue() + ")")
                                        .toList(),
                                ", ",
                                3)));
        String answer = switch (status.verdict()) {
            case OK -> "Safe to move: all is copied, and every group is ready or ignored.";
            case DATA_PROBLEM -> "Not safe to move.";
            case INCOMPLETE -> "Not known to be safe: the answer is incomplete.";
        };
        List<String> behind = status.routes().stream()
                .filter(row -> row.lag() > 0)
                .map(row -> "Route " + row.route() + " has " + row.lag()
                        + " offsets left to copy. Stop the producers, and wait for it or run --until-caught-up.")
                .toList();
        return Report.of(
                status,
                answer + "\n" + remarks(status.errors()) + remarks(status.problems()) + remarks(behind)
                        + groups(status.groups(), true) + remarks(deadLetters(status)) + remarks(status.warnings())
                        + "\n" + routes + groups(status.groups(), false),
                status.verdict());
    }

    private static String remarks(List<String> lines) {
        return Table.remarks(lines.isEmpty() ? lines : List.of(Printable.list(lines, "\n", MOST)));
    }

    /** Groups of which the same is to be said, but for a topic or a number, share an entry. */
    private static String groups(List<GroupReadiness> groups, boolean notReady) {
        return remarks(groups.stream()
                .filter(group -> (group.state() == GroupReadiness.State.NOT_READY) == notReady)
                .collect(Collectors.groupingBy(
                        group -> List.of(group.state(), group.route(), kindOfReason(group)),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(alike -> entry(alike, notReady ? MOST : 5))
                .toList());
    }

    private static String kindOfReason(GroupReadiness group) {
        return Stream.of(requireNonNullElse(group.reason(), "").split(" "))
                .filter(word -> !word.matches(".*\\d.*") && !group.topics().contains(word.replaceFirst("[,.]$", "")))
                .collect(Collectors.joining(" "));
    }

    private static String entry(List<GroupReadiness> alike, int named) {
        GroupReadiness first = alike.get(0);
        String reason = first.reason();
        String example = alike.stream().allMatch(group -> Objects.equals(group.reason(), reason))
                ? ""
                : "For example " + Printable.of(first.group(), 100) + ": ";
        return label(first.state()) + " (route " + first.route() + ", " + alike.size()
                + (alike.size() == 1 ? " group): " : " groups): ")
                + Printable.list(
                        alike.stream()
                                .map(group -> Printable.of(group.group(), 100))
                                .toList(),
                        ", ",
                        named)
                + (reason == null ? "" : "\n    " + example + Printable.of(reason, 600) + ".");
    }

    private static String label(GroupReadiness.State state) {
        return switch (state) {
            case NOT_READY -> "NOT READY";
            case READY -> "Ready";
            case ON_TARGET -> "Ready, and running on the target";
            case IGNORED -> "Ignored";
        };
    }

    private static List<String> deadLetters(MoveStatus status) {
        return status.deadLetters().stream()
                .map(waiting -> "Route " + waiting.route() + " has " + waiting.count() + " dead letters waiting in "
                        + waiting.topic() + ", which are not on the target:"
                        + waiting.letters().stream()
                                .map(letter -> "\n    " + letter.origin() + ": " + Printable.of(letter.cause(), 200))
                                .collect(Collectors.joining()))
                .toList();
    }
}
