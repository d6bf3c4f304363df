package dev.twinkafka.internal.operations;

import dev.twinkafka.internal.cluster.Cluster;
import dev.twinkafka.internal.cluster.Clusters;
import dev.twinkafka.internal.cluster.admin.AdminCalls;
import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.history.HistoryLines;
import dev.twinkafka.internal.history.MirrorMakerOffsets;
import dev.twinkafka.internal.history.MirrorMakerWatch;
import dev.twinkafka.internal.problem.Problem;
import dev.twinkafka.internal.problem.Subject;
import dev.twinkafka.internal.provenance.TopicLocation;
import dev.twinkafka.internal.route.Route;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.sync.acl.AclChanges;
import dev.twinkafka.internal.sync.acl.AclSync;
import dev.twinkafka.internal.sync.group.GroupSurvey;
import dev.twinkafka.internal.sync.group.GroupSync;
import dev.twinkafka.internal.sync.group.SyncReport;
import dev.twinkafka.internal.topic.SourceView;
import dev.twinkafka.mirror.GroupPosition;
import dev.twinkafka.schema.RegistryUnavailableException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;

/** Gathers the {@link TargetFacts} of one snapshot. It lists the groups of each source once. */
final class TargetSurvey {

    private static final int LETTERS_SHOWN = 5;

    private final Set<String> routeGroups;
    private final Clusters clusters;
    private final Schemas schemas;
    private final Map<ClusterName, GroupSurvey> surveys = new HashMap<>();

    TargetSurvey(List<Route> routes, Clusters clusters, Schemas schemas) {
        this.routeGroups = routes.stream().map(route -> route.source().group()).collect(Collectors.toSet());
        this.clusters = clusters;
        this.schemas = schemas;
    }

    /** What it has found before a request fails is kept beside that failure. */
    Snapshot.RouteFacts ask(FleetRoute fleet) {
        Backlog backlog = fleet.backlog();
        Route route = backlog.route();
        List<Problem> found = new ArrayList<>();
        List<TargetFacts.Reader> readers = List.of();
        WaitingLetters letters = null;
        String failure = null;
        try {
            RouteClusters both = RouteClusters.of(route, clusters);
            found.addAll(both.conflicts(backlog));
            found.addAll(backlog.lostCopies(both.source(), both.target()));
            if (route.source().start().afterMirrorMaker()) {
                MirrorMakerOffsets offsets = MirrorMakerOffsets.read(route, both.source(), both.target());
                backlog = backlog.after(offsets.lastCopied());
                addTakeover(both, backlog, offsets, found);
            }
            found.addAll(backlog.obstacles(both.source().readingAdmin()));
            readers = readers(both, backlog.view(), found);
            if (route.failures().deadLetterTopic() != null) {
                letters = WaitingLetters.of(route, both.source(), LETTERS_SHOWN);
            }
            addWeakerLevels(both, backlog.view(), found);
            if (route.migration().syncAcls()) {
                addAcls(both, backlog.view(), found);
            }
        } catch (KafkaException e) {
            failure = clusters.describe(e);
        }
        return new Snapshot.RouteFacts(route, fleet.with(backlog), new TargetFacts(found, readers, letters), failure);
    }

    private static void addTakeover(
            RouteClusters both, Backlog backlog, MirrorMakerOffsets offsets, List<Problem> found) {
        if (!backlog.notBegun().isEmpty()) {
            found.add(both.problem(
                    Problem.Kind.UNSAFE,
                    Backlog.named(backlog.notBegun().stream())
                            + " has yet to be taken over from MirrorMaker 2. Run the route."));
        }
        MirrorMakerWatch watch = new MirrorMakerWatch(both.route(), both.source(), both.target());
        watch.running()
                .or(() -> watch.copyingPast(HistoryLines.read(both.onTarget()), offsets))
                .ifPresent(running -> found.add(both.problem(Problem.Kind.UNSAFE, running + ".")));
    }

    private List<TargetFacts.Reader> readers(RouteClusters both, SourceView view, List<Problem> found) {
        Route route = both.route();
        GroupSurvey survey = surveys.computeIfAbsent(
                route.from(), name -> survey(both.source(), group -> !routeGroups.contains(group)));
        survey.failures().forEach(failure -> found.add(Problem.unknown(Subject.of(both.source()), failure)));
        SyncReport report = inspect(both, view);
        report.warnings().forEach(warning -> found.add(both.problem(Problem.Kind.NOTE, warning)));
        report.failures().forEach(failure -> found.add(both.problem(Problem.Kind.UNKNOWN, failure)));
        Map<String, List<GroupPosition>> positions =
                report.positions().stream().collect(Collectors.groupingBy(GroupPosition::group));
        Set<String> topics = view.topics().keySet();
        List<GroupSurvey.Group> groups = survey.allReadersOf(topics)
                .filter(group -> !group.isRoute() || group.copiesPast(both.target()))
                .toList();
        // One that the login may not see there counts as absent, which makes no group ready.
        Map<String, Collection<MemberDescription>> onTarget = both.target()
                .readingAdmin()
                .groups()
                .members(groups.stream().map(GroupSurvey.Group::id).toList())
                .found();
        long targetCluster = TopicLocation.hash(both.target().identity().orElseThrow());
        Set<String> empty = groups.isEmpty() ? Set.of() : emptyOf(both.source().readingAdmin(), view);
        return groups.stream()
                .map(group -> new TargetFacts.Reader(
                        group,
                        group.topics().stream().filter(topics::contains).toList(),
                        empty,
                        !onTarget.getOrDefault(group.id(), List.of()).isEmpty(),
                        group.onlyCarriedFrom(targetCluster, topics),
                        positions.getOrDefault(group.id(), List.of())))
                .toList();
    }

    /** A login that may not list every group is among its failures. */
    static GroupSurvey survey(Cluster source, Predicate<String> wanted) {
        GroupSurvey survey = GroupSurvey.of(source, wanted);
        List<String> failures = new ArrayList<>(survey.failures());
        if (!source.readingAdmin().clusterRights().contains(AclOperation.DESCRIBE)) {
            failures.add(
                    "The list of groups may be incomplete: the " + source.alias()
                            + " cluster hides those that this login may not describe. Grant it Describe on the cluster and on all groups.");
        }
        return new GroupSurvey(survey.groups(), failures, survey.unanswered());
    }

    private static Set<String> emptyOf(AdminCalls source, SourceView view) {
        Map<TopicPartition, Long> beginnings =
                source.beginnings(view.partitions(List.of())).all();
        Set<String> empty = new HashSet<>(view.topics().keySet());
        source.endOffsets(beginnings.keySet()).forEach((partition, end) -> {
            if (!end.equals(beginnings.get(partition))) {
                empty.remove(partition.topic());
            }
        });
        return empty;
    }

    private static SyncReport inspect(RouteClusters both, SourceView view) {
        if (both.route().syncGroups() == null) {
            return SyncReport.NONE;
        }
        try (GroupSync sync = new GroupSync(both.route(), both.onSource(), both.onTarget(), both.targets())) {
            return sync.inspect(view.topics().values());
        }
    }

    private void addWeakerLevels(RouteClusters both, SourceView view, List<Problem> found) {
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
                    .forEach(level -> found.add(both.problem(Problem.Kind.UNSAFE, level)));
        } catch (RegistryUnavailableException e) {
            found.add(both.problem(
                    Problem.Kind.UNKNOWN, "its subjects' compatibility levels cannot be compared. " + e.getMessage()));
        }
    }

    private static void addAcls(RouteClusters both, SourceView view, List<Problem> found) {
        AclChanges acls = new AclSync(both.route(), both.onSource(), both.onTarget()).plan(view);
        acls.heldBack().forEach(acl -> found.add(both.problem(Problem.Kind.NOTE, acl)));
        acls.lacking().forEach(acl -> found.add(both.problem(Problem.Kind.UNSAFE, acl)));
        if (acls.pending() > 0) {
            found.add(
                    both.problem(
                            Problem.Kind.UNSAFE,
                            acls.pending()
                                    + " ACLs have yet to be made or removed on the target. See plan for the list, and run --until-caught-up, which makes them or says why not."));
        }
    }
}
