package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.operations.GroupReadiness;
import dev.twinkafka.internal.operations.MoveStatus;
import dev.twinkafka.internal.operations.Retiring;
import dev.twinkafka.internal.support.Printable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Shows whether it is safe to move: the answer, then the problems, and the rest summed up. */
final class StatusReport {

    private static final int MOST = 20;

    private StatusReport() {}

    /** With no route and no retirement the configuration is most likely not the right one, and "safe" would mislead. */
    static Report run(Started started) {
        List<String> retired = Retiring.standing(started.clusters());
        if (started.engine().declare().isEmpty() && retired.isEmpty()) {
            throw TwinKafkaRunner.noRoutes();
        }
        return of(
                MoveStatus.withWhereabouts(started.routes(), started.clusters(), started.schemas(), started::rehearse),
                retired);
    }

    /** @param retired a line for each such cluster */
    static Report of(MoveStatus status, List<String> retired) {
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
            case OK ->
                status.routes().isEmpty()
                        ? "No route is left, and there is nothing to move."
                        : "Safe to move: all is copied, and every group is ready, ignored or has moved.";
            case DATA_PROBLEM ->
                status.problems().isEmpty()
                                && status.groups().stream()
                                        .noneMatch(group -> group.state() == GroupReadiness.State.NOT_READY)
                        ? "Not safe to move all at once, only because records or positions are still on their way."
                        : "Not safe to move.";
            case INCOMPLETE -> "Not known to be safe: the answer is incomplete.";
        };
        List<String> behind = status.routes().stream()
                .filter(row -> row.lag() > 0)
                .map(
                        row -> "Route " + row.route() + " has " + row.lag()
                                + " offsets left to copy. To move all at once, stop the producers, and wait for it or run --until-caught-up.")
                .toList();
        ObjectNode json = JsonMapper.shared().valueToTree(status);
        json.setAll((ObjectNode) json.remove("whereabouts"));
        retired.forEach(json.putArray("retired")::add);
        return Report.of(
                json,
                answer + "\n" + remarks(retired) + remarks(status.errors()) + remarks(status.problems())
                        + remarks(behind)
                        + groups(status, true) + remarks(deadLetters(status)) + remarks(status.warnings())
                        + (status.routes().isEmpty() ? "" : "\n" + routes) + groups(status, false)
                        + WhereaboutsReport.of(status.whereabouts(), status.errors()),
                status.verdict());
    }

    private static String remarks(List<String> lines) {
        return Table.remarks(lines.isEmpty() ? lines : List.of(Printable.list(lines, "\n", MOST)));
    }

    /** Groups of which the same is to be said, but for a topic or a number, share an entry. */
    private static String groups(MoveStatus status, boolean notReady) {
        Set<String> back = status.routes().stream()
                .filter(row -> row.to().equals(status.whereabouts().leaving()))
                .map(MoveStatus.Row::route)
                .collect(Collectors.toSet());
        Set<String> unready = status.groups().stream()
                .filter(group -> group.state() == GroupReadiness.State.NOT_READY && !back.contains(group.route()))
                .map(GroupReadiness::group)
                .collect(Collectors.toSet());
        return remarks(status.groups().stream()
                .filter(group -> (group.state() == GroupReadiness.State.NOT_READY) == notReady)
                // A route back also sees the groups that have not moved, by their synced positions.
                .filter(group -> !back.contains(group.route())
                        || (group.state() != GroupReadiness.State.ON_TARGET && !unready.contains(group.group())))
                .collect(Collectors.groupingBy(
                        group -> List.of(group.state(), group.route(), kindOfReason(group)),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(alike -> entry(
                        alike, notReady ? MOST : 5, back.contains(alike.get(0).route())))
                .toList());
    }

    private static String kindOfReason(GroupReadiness group) {
        return Stream.of(requireNonNullElse(group.reason(), "").split(" "))
                .filter(word -> !word.matches(".*\\d.*") && !group.topics().contains(word.replaceFirst("[,.]$", "")))
                .collect(Collectors.joining(" "));
    }

    private static String entry(List<GroupReadiness> alike, int named, boolean back) {
        GroupReadiness first = alike.get(0);
        String reason = first.reason();
        String example = alike.stream().allMatch(group -> Objects.equals(group.reason(), reason))
                ? ""
                : "For example " + Printable.of(first.group(), 100) + ": ";
        return label(first.state(), back) + " (route " + first.route() + ", " + alike.size()
                + (alike.size() == 1 ? " group): " : " groups): ")
                + Printable.list(
                        alike.stream()
                                .map(group -> Printable.of(group.group(), 100))
                                .toList(),
                        ", ",
                        named)
                + (reason == null ? "" : "\n    " + example + Printable.of(reason, 600) + ".");
    }

    private static String label(GroupReadiness.State state, boolean back) {
        return switch (state) {
            case NOT_READY -> back ? "Moved, and not ready to move back" : "NOT READY";
            case RUNNING -> "Running";
            case READY -> back ? "Ready to move back" : "Ready";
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
