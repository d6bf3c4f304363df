package dev.twinkafka.internal.operations;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.place.SyncMark;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What is on which cluster, and what is left to do. Clusters go by their aliases.
 *
 * @param otherGroups those that belong to no running instance of a name, and to no route
 * @param leaving the cluster that the routes lead away from; null where there is no route, or it did not answer
 * @param leftToDo before that one can be retired
 * @param unknown why these lists may be incomplete
 */
public record Whereabouts(
        List<Usage.Name> names,
        List<Group> otherGroups,
        List<Topic> topics,
        @Nullable String leaving,
        List<Remnant> leftToDo,
        List<String> unknown) {

    public static final Whereabouts NONE = new Whereabouts(List.of(), List.of(), List.of(), null, List.of(), List.of());

    /**
     * @param runsOn where it has members
     * @param lastRanOn for one without members, where it has committed itself. Kafka gives commits no time, so there may be several
     */
    public record Group(String group, List<String> runsOn, List<String> lastRanOn) {}

    /** @param unknownOn where it could not be told whether clients write it, and why */
    public record Topic(String topic, List<String> writtenOn, Map<String, String> unknownOn) {}

    /** It does no I/O. */
    static Whereabouts of(Snapshot snapshot, List<GroupReadiness> readiness) {
        Usage usage = snapshot.usage();
        Optional<Route> out = snapshot.routes().stream()
                .map(Snapshot.RouteFacts::route)
                .filter(route -> !snapshot.leadsBack(route))
                .min(Comparator.comparing(route -> snapshot.clusters().stream()
                        .map(ClusterState::side)
                        .toList()
                        .indexOf(route.from().label())));
        Optional<Usage.Site> old = out.flatMap(route -> usage.site(route.from()));
        return new Whereabouts(
                usage.names(),
                groups(snapshot, readiness),
                topics(usage),
                old.map(Usage.Site::alias).orElse(null),
                old.map(site -> new Remnants(
                                        site.alias(),
                                        snapshot.aliasOf(out.orElseThrow().to()))
                                .in(snapshot, site, Set.of())
                                .all())
                        .orElse(List.of()),
                Problem.messages(usage.gaps()));
    }

    private static List<Group> groups(Snapshot snapshot, List<GroupReadiness> readiness) {
        Map<String, Map<String, GroupSurvey.Group>> all = new TreeMap<>();
        snapshot.usage()
                .sites()
                .forEach(site -> site.groups()
                        .forEach(group -> all.computeIfAbsent(group.id(), id -> new LinkedHashMap<>())
                                .put(site.alias(), group)));
        snapshot.usage().names().forEach(name -> all.keySet().removeAll(name.groups()));

        Map<String, String> sources = snapshot.routes().stream()
                .map(Snapshot.RouteFacts::route)
                .collect(Collectors.toMap(Route::id, route -> snapshot.aliasOf(route.from())));
        Set<List<String>> carriedAway = readiness.stream()
                .filter(GroupReadiness::ready)
                .map(group -> List.of(group.group(), requireNonNull(sources.get(group.route()))))
                .collect(Collectors.toSet());
        return all.entrySet().stream()
                .map(each -> group(
                        each.getKey(),
                        each.getValue(),
                        cluster -> carriedAway.contains(List.of(each.getKey(), cluster))))
                .toList();
    }

    /** Of several clusters with its own commits, it has left those whose commit the other has got, or on which group sync has written since. */
    private static Group group(String id, Map<String, GroupSurvey.Group> byCluster, Predicate<String> carriedAway) {
        List<String> running = where(byCluster, GroupSurvey.Group::live);
        List<String> own = where(
                byCluster,
                group -> group.shares()
                        || group.offsets().values().stream().anyMatch(offset -> SyncMark.of(offset) == null));
        List<String> synced = where(
                byCluster, group -> group.offsets().values().stream().anyMatch(offset -> SyncMark.of(offset) != null));
        return new Group(
                id, running, running.isEmpty() ? without(without(own, carriedAway), synced::contains) : List.of());
    }

    private static List<String> where(Map<String, GroupSurvey.Group> byCluster, Predicate<GroupSurvey.Group> wanted) {
        return byCluster.entrySet().stream()
                .filter(each -> wanted.test(each.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** All of them, if none would be left. */
    private static List<String> without(List<String> clusters, Predicate<String> unlikely) {
        return clusters.stream().allMatch(unlikely)
                ? clusters
                : clusters.stream().filter(unlikely.negate()).toList();
    }

    private static List<Topic> topics(Usage usage) {
        return usage.sites().stream()
                .flatMap(site -> site.topics().stream())
                .distinct()
                .sorted()
                .map(topic -> new Topic(
                        topic,
                        usage.sites().stream()
                                .filter(site -> site.writes().written().contains(topic))
                                .map(Usage.Site::alias)
                                .toList(),
                        usage.sites().stream()
                                .filter(site -> site.writes().unknown().containsKey(topic))
                                .collect(Collectors.toMap(
                                        Usage.Site::alias,
                                        site -> String.valueOf(
                                                site.writes().unknown().get(topic)),
                                        (one, other) -> one,
                                        TreeMap::new))))
                .toList();
    }
}
