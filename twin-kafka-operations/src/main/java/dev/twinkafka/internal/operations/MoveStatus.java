package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.history.DoubtfulTopics;
import dev.twinkafka.internal.history.HistoryLines;
import dev.twinkafka.internal.history.MirrorMakerOffsets;
import dev.twinkafka.internal.history.MirrorMakerWatch;
import dev.twinkafka.internal.order.RouteOrders;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.sync.acl.AclChanges;
import dev.twinkafka.internal.sync.acl.AclSync;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.schema.RegistryUnavailableException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;

/**
 * Whether it is safe to move to the routes' targets. Making it changes nothing.
 *
 * @param problems what makes it unsafe, beside lags and groups
 * @param errors why the answer is not complete
 */
public record MoveStatus(
        List<ClusterState> clusters,
        List<Row> routes,
        List<GroupReadiness> groups,
        List<WaitingLetters> deadLetters,
        List<String> problems,
        List<String> warnings,
        List<String> errors) {

    private static final int LETTERS_SHOWN = 5;

    /** @param behind the lag of each topic that has one */
    public record Row(String route, String from, String to, int topics, long lag, Map<String, Long> behind) {}

    public static MoveStatus of(List<Route> routes, Clusters clusters, Schemas schemas) {
        List<ClusterState> states = ClusterState.of(routes, clusters);
        MoveStatus status = new MoveStatus(
                states,
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(ClusterState.errors(states)));
        Map<ClusterName, GroupSurvey> surveys = new HashMap<>();
        for (Route route : routes) {
            try {
                if (ClusterState.reachable(states, route.from()) && ClusterState.reachable(states, route.to())) {
                    RouteClusters both = RouteClusters.of(route, clusters);
                    status.add(
                            both,
                            schemas,
                            () -> surveys.computeIfAbsent(route.from(), name -> status.survey(both.source(), routes)));
                }
            } catch (KafkaException e) {
                status.errors.add("Route " + route.id() + ": " + clusters.describe(e));
            }
        }
        status.groups.sort(Comparator.comparing(GroupReadiness::state).thenComparing(GroupReadiness::group));
        return status;
    }

    private GroupSurvey survey(Cluster source, List<Route> all) {
        GroupSurvey survey = GroupSurvey.of(source, group -> true);
        errors.addAll(survey.failures());
        if (!source.readingAdmin().clusterRights().contains(AclOperation.DESCRIBE)) {
            errors.add(
                    "The list of groups may be incomplete: the " + source.alias()
                            + " cluster hides those that this login may not describe. Grant it Describe on the cluster and on all groups.");
        }
        Set<String> own = all.stream().map(route -> route.source().group()).collect(Collectors.toSet());
        return new GroupSurvey(
                survey.groups().stream()
                        .filter(group -> !own.contains(group.id()))
                        .toList(),
                survey.failures());
    }

    private void add(RouteClusters both, Schemas schemas, Supplier<GroupSurvey> survey) {
        Route route = both.route();
        Backlog backlog = new Backlog(route, both.source());
        SourceView view = backlog.view();
        errors.addAll(Backlog.absences(route, view));
        backlog.conflict(both.target()).ifPresent(problems::add);
        backlog.overrun()
                .forEach(partition -> problems.add(both.named(
                        partition + " ends before the route's position, as after a truncation. Run the route.")));
        Backlog.blocking(
                        both.source()
                                .readingAdmin()
                                .groups()
                                .committed(route.source().group()),
                        route)
                .forEach(record -> problems.add(both.named(
                        "it is blocked at " + record + ". To look at it, run: show " + route.id() + " " + record)));
        RouteOrders.read(both.onSource(), route)
                .standing()
                .forEach(order -> warnings.add(both.named("it is " + order + ".")));
        backlog.lostCopies(both.target()).stream().map(both::named).forEach(problems::add);
        if (route.source().start().afterMirrorMaker()) {
            backlog.notBegun()
                    .ifPresent(partitions -> problems.add(
                            both.named(partitions + " has yet to be taken over from MirrorMaker 2. Run the route.")));
            MirrorMakerOffsets offsets = MirrorMakerOffsets.read(route, both.source(), both.target());
            backlog.beginAfter(offsets.lastCopied());
            MirrorMakerWatch watch = new MirrorMakerWatch(route, both.source(), both.target());
            watch.running()
                    .or(() -> watch.copyingPast(HistoryLines.read(both.onTarget()), offsets))
                    .ifPresent(running -> problems.add(both.named(running + ".")));
        }
        DoubtfulTopics.question(route, view, both.source(), both.target())
                .ifPresent(question -> problems.add(both.named(question + ".")));
        Map<String, Long> behind = backlog.lag();
        behind.values().removeIf(lag -> lag == 0);
        routes.add(new Row(
                route.id(),
                both.source().alias(),
                both.target().alias(),
                view.topics().size(),
                behind.values().stream().mapToLong(Long::longValue).sum(),
                behind));
        if (!behind.isEmpty()) {
            warnings.addAll(backlog.obstacles());
        }
        GroupReadiness.Findings findings = GroupReadiness.of(both, view, survey.get());
        groups.addAll(findings.groups());
        findings.warnings().stream().map(both::named).forEach(warnings::add);
        findings.failures().stream().map(both::named).forEach(errors::add);
        if (route.failures().deadLetterTopic() != null) {
            Optional.of(WaitingLetters.of(route, both.source(), LETTERS_SHOWN))
                    .filter(letters -> letters.count() > 0)
                    .ifPresent(deadLetters::add);
        }
        addWeakerLevels(both, view, schemas);
        if (route.migration().syncAcls()) {
            AclChanges acls = new AclSync(route, both.onSource(), both.onTarget()).plan(view);
            acls.heldBack().stream().map(both::named).forEach(warnings::add);
            acls.lacking().stream().map(both::named).forEach(problems::add);
            if (acls.pending() > 0) {
                problems.add(
                        both.named(
                                acls.pending()
                                        + " ACLs have yet to be made or removed on the target. See plan for the list, and run --until-caught-up, which makes them or says why not."));
            }
        }
    }

    private void addWeakerLevels(RouteClusters both, SourceView view, Schemas schemas) {
        Route route = both.route();
        Route.SchemaHandling handling = route.schema();
        // A subject that several topics share need not have the level of any.
        Map<String, String> topics = new HashMap<>();
        view.topics().keySet().stream()
                .collect(Collectors.groupingBy(topic -> Optional.ofNullable(
                        route.fixedTarget(topic, both.source().alias()))))
                .forEach((target, sources) ->
                        target.filter(name -> sources.size() == 1).ifPresent(name -> topics.put(sources.get(0), name)));
        try {
            Stream.of(true, false)
                    .filter(key -> key ? handling.translateKey() : handling.translateValue())
                    .flatMap(key ->
                            schemas
                                    .weakerLevels(route.from(), route.to(), topics, key, handling.subjectStrategy())
                                    .stream())
                    .distinct()
                    .map(both::named)
                    .forEach(problems::add);
        } catch (RegistryUnavailableException e) {
            errors.add(both.named("its subjects' compatibility levels cannot be compared. " + e.getMessage()));
        }
    }

    /** An answer that may have missed a group says so first, whatever else it found. */
    public Verdict verdict() {
        boolean unsafe = !problems.isEmpty()
                || routes.stream().anyMatch(row -> row.lag() > 0)
                || groups.stream().anyMatch(group -> group.state() == GroupReadiness.State.NOT_READY);
        return Verdict.of(unsafe && errors.isEmpty(), !errors.isEmpty());
    }
}
