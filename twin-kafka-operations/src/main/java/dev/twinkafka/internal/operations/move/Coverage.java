package dev.twinkafka.internal.operations.move;

import static java.util.Objects.requireNonNull;

import dev.twinkafka.internal.checkpoint.OffsetNote;
import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.admin.TopicInfo;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.support.Printable;
import dev.twinkafka.internal.switchover.protocol.Uses;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.internal.topic.SourceView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Which routes carry the topics and groups of a move.
 *
 * @param routes each with the topics that it carries, as they are on the source
 * @param returning the offset of a running route back, in each partition on the target that has one
 * @param obstacles what is not carried
 */
record Coverage(
        Map<Route, List<TopicInfo>> routes,
        Map<TopicPartition, OffsetAndMetadata> returning,
        List<Problem> obstacles,
        List<String> warnings) {

    /** @param declared this application's routes, which can be named by their keys */
    static Coverage of(
            Cluster source,
            Cluster target,
            List<Route> declared,
            Uses uses,
            BiFunction<Cluster, Cluster, RouteGroups> finder) {
        Coverage coverage = new Coverage(new LinkedHashMap<>(), new HashMap<>(), new ArrayList<>(), new ArrayList<>());
        RouteGroups groups = finder.apply(source, target);
        coverage.warnings.addAll(groups.survey().failures());
        Map<String, TopicInfo> topics =
                source.readingAdmin().describe(uses.topics()).all();
        Map<String, TopicInfo> copies =
                target.writingAdmin().describe(topics.keySet()).all();
        Map<String, Route> found = new HashMap<>();
        for (TopicInfo topic : topics.values()) {
            List<Route> routes = declared.stream()
                    .filter(route -> route.from().equals(source.clusterName())
                            && route.to().equals(target.clusterName()))
                    .filter(route -> route.source().topics().includes(topic.name())
                            && topic.name().equals(route.fixedTarget(topic.name(), source.alias())))
                    .toList();
            routes.forEach(route -> coverage.check(route, topic, uses, groups));
            if (routes.isEmpty()) {
                routes = groups.copying(topic.name()).stream()
                        .limit(1)
                        .map(group -> found.computeIfAbsent(
                                group,
                                name -> Route.plain(
                                        source.clusterName(),
                                        target.clusterName(),
                                        name,
                                        List.copyOf(topics.keySet()))))
                        .toList();
                routes.forEach(route -> groups.traitsOf(route.id(), topic.name())
                        .ifPresentOrElse(
                                traits -> coverage.check(
                                        route,
                                        "The route of the group " + route.id(),
                                        traits,
                                        "its schema.translate",
                                        uses),
                                () -> coverage.refuse(
                                        new Subject.OfGroup(route.id()),
                                        "The route of the group " + route.id()
                                                + " runs an older release, which does not say whether it changes records.",
                                        "Upgrade it.")));
            }
            routes.forEach(route -> coverage.routes
                    .computeIfAbsent(route, key -> new ArrayList<>())
                    .add(topic));
            TopicInfo copy = copies.get(topic.name());
            if (routes.isEmpty()) {
                coverage.refuse(
                        new Subject.OfTopic(topic.name()),
                        "No running route copies " + topic.name() + " to the " + target.alias()
                                + " cluster under the same name.",
                        new StreamsState(uses)
                                .patternFor(topic.name())
                                .map(pattern -> "Kafka Streams needs it: add '" + pattern
                                        + "' to the topic-pattern of the route each way.")
                                .orElse("Add it to one."));
            } else if (copy == null || copy.partitionCount() != topic.partitionCount()) {
                coverage.refuse(
                        new Subject.OfTopic(topic.name()),
                        topic.name() + " has " + topic.partitionCount() + " partitions, and "
                                + (copy == null ? 0 : copy.partitionCount()) + " on the " + target.alias()
                                + " cluster, so keys would change their places.",
                        "Give both the same number.");
            }
        }
        coverage.checkThoseWhoStay(
                source, target, groups.survey(), finder.apply(target, source), topics.keySet(), uses);
        return new Coverage(coverage.routes, coverage.returning, Problem.merge(coverage.obstacles), coverage.warnings);
    }

    private void check(Route route, TopicInfo topic, Uses uses, RouteGroups groups) {

        if (!groups.running().contains(route.source().group())) {
            obstacles.add(notRunning(route));
        }
        boolean samePartitions = groups.notesOf(route.source().group(), topic.name())
                .map(note -> note.pairings().get(topic.name()))
                .filter(Objects::nonNull)
                .allMatch(OffsetNote.Pairing::samePartitions);
        // The route that runs may differ from the one that is declared here.
        OffsetNote.Traits declared = OffsetNote.Traits.of(route);
        OffsetNote.Traits running =
                groups.traitsOf(route.source().group(), topic.name()).orElse(declared);
        check(
                route,
                "Route " + route.id(),
                new OffsetNote.Traits(
                        declared.plain() && running.plain() && route.keepsRecordsInPlace(samePartitions),
                        running.translates()),
                route.key("schema.translate"),
                uses);
        uses.groups().forEach((group, its) -> {
            if (its.topics().contains(topic.name()) && !route.syncs(group)) {
                obstacles.add(Problem.ofGroup(group, "is not synced.", "Add it to " + route.key("sync-groups") + "."));
            }
        });
    }

    private void check(Route route, String named, OffsetNote.Traits traits, String translateKey, Uses uses) {
        Subject subject = new Subject.OfGroup(route.source().group());
        if (!traits.plain()) {
            refuse(
                    subject,
                    named
                            + " has a handler, an end, a partitioning of its own or no loop prevention, so its target does not hold the same records in the same places.",
                    "Use a plain route.");
        }
        if (uses.ownSchemaIds() && !traits.translates()) {
            refuse(
                    subject,
                    named + " does not translate schema ids, and the clusters have different registries.",
                    "Set " + translateKey + ".");
        }
    }

    /** Those who read what the applications write, and do not move, get their records by a route back. */
    private void checkThoseWhoStay(
            Cluster source, Cluster target, GroupSurvey survey, RouteGroups back, Set<String> topics, Uses uses) {
        topics.forEach(topic -> back.copying(topic)
                .forEach(group -> back.offsetsOf(group, topic)
                        .forEach((partition, offset) -> returning.merge(
                                partition,
                                offset,
                                BinaryOperator.minBy(Comparator.comparingLong(OffsetAndMetadata::offset))))));
        Set<String> oneWay = topics.stream()
                .filter(topic -> back.copying(topic).isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
        if (!oneWay.isEmpty()) {
            warnings.add(
                    "No running route copies " + Printable.list(oneWay, ", ", 10) + " back. A roll-back needs one.");
        }
        List<String> staying = new ArrayList<>();
        for (GroupSurvey.Group group : survey.readersOf(uses.written())) {
            if (uses.groups().containsKey(group.id())
                    || routes.keySet().stream()
                            .anyMatch(route -> route.migration().ignores(group.id()))) {
                continue;
            }
            if (group.live()
                    && group.topics().stream().filter(uses.written()::contains).anyMatch(oneWay::contains)) {
                obstacles.add(Problem.ofGroup(
                        group.id(),
                        "does not take part, and would get no more records.",
                        "Give its application the switchover's name, run a route back, or add it to ignore-groups."));
            } else if (!group.onlyCarriedFrom(TopicLocation.hash(target), topics)) {
                staying.add(Printable.quoted(group.id()));
            }
        }
        if (!staying.isEmpty()) {
            warnings.add(
                    "These groups read what the applications write, and stay on the " + source.alias() + " cluster: "
                            + Printable.list(staying, ", ", 10)
                            + ". They get new records only through a route back. Move each later, with its own name or with handover.");
        }
    }

    static Problem notRunning(Route route) {
        return Problem.ofRoute(route.id(), Problem.Kind.UNSAFE, "it is not running.", "Start it.");
    }

    /** The part of a route's topics that the move is about. */
    SourceView viewOf(Route route) {
        return new SourceView(
                requireNonNull(routes.get(route)).stream()
                        .collect(Collectors.toMap(TopicInfo::name, Function.identity())),
                Set.of(),
                Set.of(),
                Set.of());
    }

    private void refuse(Subject subject, String cause, String cure) {
        obstacles.add(Problem.unsafe(subject, cause, cure));
    }
}
