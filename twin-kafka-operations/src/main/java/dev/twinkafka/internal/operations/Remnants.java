package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.route.TopicNames;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Judges what still uses a cluster, for {@code retire} and for what {@code status} says is left to do. It does no I/O. */
final class Remnants {

    private final List<Remnant> found = new ArrayList<>();
    private final String here;
    private final String there;

    /**
     * @param here the cluster's alias
     * @param there the cluster that cures name as the one to go to
     */
    Remnants(String here, String there) {
        this.here = here;
        this.there = there;
    }

    List<Remnant> all() {
        return List.copyOf(found);
    }

    /** @param left topics that nobody wants copied, beside those that a route excludes */
    Remnants in(Snapshot snapshot, Usage.Site site, Set<String> left) {
        List<Usage.Name> names = snapshot.usage().names();
        names(names, name -> here.equals(name.activeCluster()), false);
        members(site.groups(), names);
        writes(site.writes());

        List<Snapshot.RouteFacts> routes = snapshot.routes().stream()
                .filter(facts -> facts.route().from().equals(site.name()))
                .toList();
        routes.forEach(this::idleGroups);
        if (routes.stream().allMatch(facts -> facts.fleet() != null)) {
            uncopied(routes, site, left);
        }
        routes.stream()
                .flatMap(facts -> Optional.ofNullable(facts.target()).map(TargetFacts::letters).stream())
                .filter(letters -> letters.count() > 0)
                .forEach(letters -> add(
                        Remnant.Kind.DEAD_LETTERS,
                        Stream.of(letters.topic()),
                        "Dead letters that wait on " + here + " (" + letters.count() + ")",
                        any -> "Fix their cause, and run: replay " + letters.route()));
        return this;
    }

    /** @param dead whether the cluster does not answer, so that only a forced move can leave it */
    Remnants names(List<Usage.Name> names, Predicate<Usage.Name> isHere, boolean dead) {
        add(
                Remnant.Kind.NAME,
                names.stream().filter(Usage.Name::moving).map(Usage.Name::name),
                "Names that are moving",
                any -> "Wait until the move has ended.");
        List<Usage.Name> active = names.stream()
                .filter(name -> !name.moving() && isHere.test(name))
                .toList();
        add(
                Remnant.Kind.NAME,
                active.stream().filter(name -> !name.instances().isEmpty()).map(Usage.Name::name),
                "Names that are active on " + here,
                name -> "Run: switchover --name " + name + " --to " + there + (dead ? " --force" : ""));
        add(
                Remnant.Kind.NAME,
                active.stream().filter(name -> name.instances().isEmpty()).map(Usage.Name::name),
                "Names that are active on " + here + " and have no instance",
                name -> "Run: switchover --name " + name + " --to " + there + " --force");
        names.stream()
                .filter(name -> !name.outdated().isEmpty())
                .forEach(name -> add(
                        Remnant.Kind.NAME,
                        Stream.of(name.name()),
                        "A name with an instance of an older release, which knows of no retirement and would go on using "
                                + here,
                        any -> "Upgrade or stop " + Printable.of(Printable.list(name.outdated(), ", ", 10), 600)
                                + "."));
        return this;
    }

    /** A group that moves with a name is left to that name. */
    Remnants members(List<GroupSurvey.Group> groups, List<Usage.Name> names) {
        Set<String> named = names.stream()
                .filter(name -> name.moving() || here.equals(name.activeCluster()))
                .flatMap(name -> name.groups().stream())
                .collect(Collectors.toSet());
        add(
                Remnant.Kind.RUNNING_GROUP,
                groups.stream()
                        .filter(GroupSurvey.Group::live)
                        .map(GroupSurvey.Group::id)
                        .filter(id -> !named.contains(id)),
                "Groups with members on " + here,
                group -> "Stop the consumers, and before they start on " + there + " run: handover " + group + " --to "
                        + there);
        return this;
    }

    Remnants writes(WriterWatch.Writes writes) {
        add(
                Remnant.Kind.WRITE,
                writes.written().stream(),
                "Topics that clients have lately written on " + here,
                any -> "Move their writers, by a switchover or by a restart with the address of " + there + ".");
        return this;
    }

    Remnants commits(Stream<String> groups) {
        add(
                Remnant.Kind.COMMIT,
                groups,
                "Groups that have just committed on " + here,
                group -> "Stop the clients, and before they start on " + there + " run: handover " + group + " --to "
                        + there);
        return this;
    }

    /** @param problems of one route, which lose records if its source goes */
    Remnants route(Route route, Stream<Problem> problems) {
        problems.forEach(problem -> add(
                Remnant.Kind.ROUTE,
                Stream.of(route.id()),
                "A route whose work is not done",
                any -> Printable.capitalized((problem.cause() + " " + problem.cure()).strip())));
        return this;
    }

    /** @param topics those with records from before the offset at which their route began */
    Remnants notFromTheBeginning(Stream<String> topics) {
        add(
                Remnant.Kind.UNCOPIED_TOPIC,
                topics,
                "Topics on " + here + " with records from before their route's start",
                topic -> "Copy them from the beginning, or give those records up: retire --leave " + topic);
        return this;
    }

    /** Groups with the same reason share an entry. */
    private void idleGroups(Snapshot.RouteFacts facts) {
        Route route = facts.route();
        Optional.ofNullable(facts.target()).stream()
                .flatMap(target -> target.readers().stream())
                .filter(reader -> !reader.group().live() || reader.group().isRoute())
                .map(reader -> GroupReadiness.of(route, reader, null))
                .filter(group -> group.state() == GroupReadiness.State.NOT_READY)
                .collect(Collectors.groupingBy(
                        group -> String.valueOf(group.reason()),
                        TreeMap::new,
                        Collectors.mapping(GroupReadiness::group, Collectors.toList())))
                .forEach((reason, groups) -> add(
                        Remnant.Kind.IDLE_GROUP,
                        groups.stream(),
                        "Groups whose position has not been carried over from " + here,
                        any -> Printable.of(reason, 600) + "."));
    }

    private void uncopied(List<Snapshot.RouteFacts> routes, Usage.Site site, Set<String> left) {
        List<Route> all = routes.stream().map(Snapshot.RouteFacts::route).toList();
        add(
                Remnant.Kind.UNCOPIED_TOPIC,
                site.holding().stream()
                        .filter(partition -> all.stream()
                                .map(Route::source)
                                .noneMatch(source -> source.topics().includes(partition.topic())
                                        && (source.partitions().isEmpty()
                                                || source.partitions().contains(partition.partition()))))
                        .map(TopicPartition::topic)
                        .filter(topic -> !left.contains(topic)
                                && !TopicNames.isMirrorMakers(topic)
                                && all.stream()
                                        .map(route -> route.source().topics().exclusion())
                                        .noneMatch(exclusion -> exclusion != null
                                                && exclusion.matcher(topic).matches())),
                "Topics on " + here + " with records that no route copies",
                topic -> "Add a route, or give them up: name them in a route's exclude-pattern, or give retire --leave "
                        + topic);
    }

    /** @param cure for the one subject, or for a stand-in if there are several */
    private void add(Remnant.Kind kind, Stream<String> subjects, String what, UnaryOperator<String> cure) {
        List<String> all = subjects.distinct().sorted().toList();
        if (!all.isEmpty()) {
            String standIn = switch (kind) {
                case NAME -> "<name>";
                case UNCOPIED_TOPIC -> "<topic>";
                default -> "<group>";
            };
            found.add(new Remnant(
                    kind, all, what, cure.apply(all.size() == 1 ? Printable.of(all.get(0), 250) : standIn)));
        }
    }
}
