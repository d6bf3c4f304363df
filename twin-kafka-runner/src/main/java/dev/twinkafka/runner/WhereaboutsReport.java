package dev.twinkafka.runner;

import static java.util.Objects.requireNonNullElse;

import dev.twinkafka.internal.operations.Whereabouts;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.switchover.Switchover;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows what is on which cluster. Names have a line each, and groups and topics share one with those in the same place. */
final class WhereaboutsReport {

    private static final int MOST = 20;

    private WhereaboutsReport() {}

    /** @param errors those that are shown already */
    static String of(Whereabouts where, List<String> errors) {
        Table names = new Table("NAME", "ACTIVE ON", "INSTANCES", "APPLICATIONS");
        where.names().stream()
                .sorted(Comparator.comparing(name -> String.valueOf(name.activeCluster())))
                .forEach(name -> names.add(
                        name.name(),
                        requireNonNullElse(name.activeCluster(), "unknown") + (name.moving() ? ", moving" : ""),
                        name.instances().size(),
                        Printable.list(
                                name.instances().stream()
                                        .map(Switchover.Instance::application)
                                        .distinct()
                                        .sorted()
                                        .toList(),
                                ", ",
                                3)));
        List<String> unknown =
                where.unknown().stream().filter(gap -> !errors.contains(gap)).toList();
        return (where.names().isEmpty() ? "" : "\n" + names)
                + byPlace(
                        "Other groups:",
                        where.otherGroups().stream(),
                        Whereabouts.Group::group,
                        WhereaboutsReport::placeOf)
                + byPlace(
                        "Topics that clients are writing:",
                        where.topics().stream()
                                .filter(topic -> !topic.writtenOn().isEmpty()
                                        || !topic.unknownOn().isEmpty()),
                        Whereabouts.Topic::topic,
                        WhereaboutsReport::placeOf)
                + section("These lists may be incomplete:", unknown.stream())
                + leftToDo(where);
    }

    private static String placeOf(Whereabouts.Group group) {
        return !group.runsOn().isEmpty()
                ? "Running on " + String.join(" and ", group.runsOn())
                : group.lastRanOn().isEmpty()
                        ? "Idle, with no commit of their own"
                        : "Idle, last ran on " + String.join(" or ", group.lastRanOn());
    }

    private static String placeOf(Whereabouts.Topic topic) {
        return Printable.capitalized(Stream.concat(
                        topic.writtenOn().isEmpty()
                                ? Stream.empty()
                                : Stream.of("on " + String.join(" and ", topic.writtenOn())),
                        topic.unknownOn().entrySet().stream()
                                .map(why -> "unknown on " + why.getKey() + " ["
                                        + why.getValue().replace(topic.topic(), "<topic>") + "]"))
                .collect(Collectors.joining(", ")));
    }

    private static <T> String byPlace(
            String heading, Stream<T> things, Function<T, String> name, Function<T, String> place) {
        Map<String, List<String>> byPlace = things.collect(Collectors.groupingBy(
                place,
                TreeMap::new,
                Collectors.mapping(thing -> Printable.of(name.apply(thing), 250), Collectors.toList())));
        return section(
                heading,
                byPlace.entrySet().stream()
                        .map(each -> each.getKey() + " (" + each.getValue().size() + "): "
                                + Printable.list(each.getValue(), ", ", MOST)));
    }

    private static String leftToDo(Whereabouts where) {
        if (where.leaving() == null) {
            return "";
        }
        String retire = "retire " + where.leaving();
        return section(
                "Left to do, to leave the " + where.leaving() + " cluster:",
                where.leftToDo().isEmpty()
                        ? Stream.of((where.unknown().isEmpty()
                                        ? "Nothing is seen to use it any more. Run: "
                                        : "Not known. For what is in the way, run: ")
                                + retire
                                + (where.unknown().isEmpty() ? "" : " --dry-run"))
                        : Stream.concat(
                                where.leftToDo().stream().map(remnant -> "- " + remnant.inWords(MOST / 2)),
                                Stream.of("- Then run: " + retire)));
    }

    private static String section(String heading, Stream<String> lines) {
        List<String> all = lines.toList();
        return all.isEmpty() ? "" : "\n" + heading + "\n  " + Printable.list(all, "\n  ", MOST) + "\n";
    }
}
