package dev.twinkafka.internal.operations;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} says of groups, topics and what is left to do, for the console. Clusters go by their names in the settings.
 *
 * @param groups each once, with those that are not ready first
 * @param topics those that clients write, or may
 * @param leaving the cluster that the routes lead away from
 * @param problems what makes a move unsafe
 * @param gaps why this may be incomplete
 */
public record Survey(
        List<Group> groups,
        List<Topic> topics,
        @Nullable String leaving,
        List<Remnant> leftToDo,
        List<String> problems,
        List<String> gaps) {

    /**
     * @param name the switchover name that it moves with
     * @param state null where it reads nothing that a route copies, or could not be judged
     * @param on where it runs, or else last ran
     */
    public record Group(
            String group,
            @Nullable String name,
            GroupReadiness.@Nullable State state,
            List<String> on,
            boolean running,
            List<String> topics,
            @Nullable String reason) {}

    /** @param unknownOn where it could not be told whether clients write it */
    public record Topic(String topic, List<String> writtenOn, List<String> unknownOn) {}

    /** It does no I/O. */
    static Survey of(Snapshot snapshot) {
        MoveStatus status = MoveStatus.of(new Aged<>(snapshot, 0, null), Duration.ZERO);
        Whereabouts where = status.whereabouts();
        Map<String, String> sides = new HashMap<>();
        snapshot.clusters().forEach(cluster -> sides.put(cluster.alias(), cluster.side()));
        snapshot.usage()
                .sites()
                .forEach(site -> sides.put(site.alias(), site.name().label()));
        Function<Collection<String>, List<String>> named = aliases ->
                aliases.stream().map(alias -> sides.getOrDefault(alias, alias)).toList();
        // The routes each way judge the same group, and the worse judgement comes first.
        Map<String, List<GroupReadiness>> judged =
                status.groups().stream().collect(Collectors.groupingBy(GroupReadiness::group));
        Map<String, Group> groups = new TreeMap<>();
        judged.keySet().forEach(id -> groups.put(id, group(id, null, List.of(), false, judged)));
        where.otherGroups()
                .forEach(other -> groups.put(
                        other.group(),
                        group(
                                other.group(),
                                null,
                                named.apply(other.runsOn().isEmpty() ? other.lastRanOn() : other.runsOn()),
                                !other.runsOn().isEmpty(),
                                judged)));
        where.names()
                .forEach(name -> name.groups()
                        .forEach(id -> groups.put(
                                id,
                                group(
                                        id,
                                        name.name(),
                                        named.apply(Stream.ofNullable(name.activeCluster())
                                                .toList()),
                                        true,
                                        judged))));
        return new Survey(
                groups.values().stream()
                        .sorted(Comparator.comparing(Group::state, Comparator.nullsLast(Comparator.naturalOrder())))
                        .toList(),
                where.topics().stream()
                        .filter(topic -> !topic.writtenOn().isEmpty()
                                || !topic.unknownOn().isEmpty())
                        .map(topic -> new Topic(
                                topic.topic(),
                                named.apply(topic.writtenOn()),
                                named.apply(topic.unknownOn().keySet())))
                        .toList(),
                sides.get(where.leaving()),
                where.leftToDo(),
                status.problems(),
                Stream.concat(status.errors().stream(), where.unknown().stream())
                        .distinct()
                        .toList());
    }

    private static Group group(
            String id,
            @Nullable String name,
            List<String> on,
            boolean running,
            Map<String, List<GroupReadiness>> judged) {
        List<GroupReadiness> all = judged.getOrDefault(id, List.of());
        Optional<GroupReadiness> worst = all.stream().findFirst();
        return new Group(
                id,
                name,
                worst.map(GroupReadiness::state).orElse(null),
                on,
                running,
                all.stream()
                        .flatMap(each -> each.topics().stream())
                        .distinct()
                        .sorted()
                        .toList(),
                worst.map(GroupReadiness::reason).orElse(null));
    }
}
